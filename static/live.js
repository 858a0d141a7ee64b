// Refreshes the element with `data-live` when its WebSocket says so, and polls while there is none.
(() => {
  let socket;
  // A change may come while a refresh is under way, whose answer is then already old. htmx would
  // queue the next on the element that is about to be replaced, and so lose it.
  let busy = false;
  let stale = false;

  function refresh() {
    stale = busy;
    if (!busy) document.body.dispatchEvent(new Event("changed"));
  }

  document.addEventListener("htmx:beforeRequest", ({ target, detail: { xhr } }) => {
    if (target.id !== "live") return;
    busy = true;
    xhr.addEventListener("loadend", () => {
      // The new element listens only once it has settled.
      setTimeout(() => {
        busy = false;
        if (xhr.status !== 200) stale = true;
        else if (stale) refresh();
      }, htmx.config.defaultSettleDelay + 10);
    });
  });

  // The session has ended, and the answer is the sign-in page.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target.id === "live" && new URL(detail.xhr.responseURL).pathname !== location.pathname) {
      detail.shouldSwap = false;
      location.reload();
    }
  });

  function keepUp() {
    const path = document.querySelector("[data-live]")?.dataset.live;
    if (!path) {
      socket?.close();
    } else if (socket?.readyState !== WebSocket.OPEN) {
      if (socket) refresh();
      socket?.close();
      socket = new WebSocket(location.origin.replace("http", "ws") + path);
      socket.onmessage = refresh;
    } else if (stale) {
      refresh();
    }
  }

  addEventListener("load", keepUp);
  setInterval(keepUp, 4000);
})();
