// Refreshes the elements with `data-live` when their WebSocket says so, and polls while there is none.
(() => {
  let socket;
  // A change may come while a refresh is under way, whose answer is then already old. htmx would
  // queue the next on the element that is about to be replaced, and so lose it.
  let underWay = 0;
  let stale = false;
  let dropped;
  // Only a part of such a page is kept up, so the rest is drawn again once its jobs have finished.
  const reloads = document.querySelector("[data-reload-when-done]");

  // A reload would cancel the visitor's way out. A download starts in the same way, but stays.
  let leftAt = -Infinity;
  addEventListener("beforeunload", () => {
    leftAt = performance.now();
  });

  function reload() {
    if (performance.now() - leftAt > 30_000) location.reload();
    else setTimeout(reload, 1000);
  }

  function refresh() {
    stale = underWay > 0;
    if (!stale) document.body.dispatchEvent(new Event("changed"));
  }

  document.addEventListener("htmx:beforeRequest", ({ target, detail: { xhr } }) => {
    if (!target.dataset.live) return;
    underWay += 1;
    xhr.addEventListener("loadend", () => {
      // The new element listens only once it has settled.
      setTimeout(() => {
        underWay -= 1;
        if (xhr.status !== 200 || xhr === dropped) stale = true;
        else if (reloads && !document.querySelector("[data-live]")) reload();
        else if (stale) refresh();
      }, htmx.config.defaultSettleDelay + 10);
    });
  });

  // A control that is replaced between press and release gets no click.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.requestConfig.elt.dataset.live && document.querySelector(":is(a, button, summary):active")) {
      detail.shouldSwap = false;
      dropped = detail.xhr;
    }
  });

  // The session has ended, and the answer is the sign-in page.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const asked = new URL(detail.pathInfo.finalRequestPath, location).pathname;
    if (detail.requestConfig.elt.dataset.live && new URL(detail.xhr.responseURL).pathname !== asked) {
      detail.shouldSwap = false;
      reload();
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
