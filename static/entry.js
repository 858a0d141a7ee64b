// Keeps what is typed into the form that starts a run.
(() => {
  const prices = () => [...document.querySelectorAll("#prices .fields input")];
  const typed = () => prices().map((input) => input.value).join();
  const isLookUp = (event) => event.detail.target?.id === "prices";
  let asked;

  document.addEventListener("htmx:beforeRequest", (event) => {
    if (isLookUp(event)) asked = typed();
  });
  // The list prices must not replace one that was typed while they were on their way.
  document.addEventListener("htmx:beforeSwap", (event) => {
    if (isLookUp(event) && typed() !== asked) event.detail.shouldSwap = false;
  });
  // Nor may the next keystroke be added to one.
  document.addEventListener("htmx:afterSwap", (event) => {
    if (isLookUp(event) && prices().includes(document.activeElement)) document.activeElement.select();
  });

  // Signing in again, in another tab, changes the token that this page was drawn with.
  function renewToken() {
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
    const field = document.querySelector("#entry [name=csrfmiddlewaretoken]");
    if (token && field) field.value = token;
  }
  for (const name of ["click", "submit"]) document.addEventListener(name, renewToken, true);
})();
