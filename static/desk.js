// Keys for the review desk: each one presses the control that names it in `data-key`.
document.addEventListener("keydown", (event) => {
  // A held key must not rule on items that nobody has read.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const field = event.target.closest("textarea, input");
  if (field) {
    if (event.key === "Escape") field.blur();
    if (event.key === "Enter" && !event.shiftKey && field.dataset.sends) {
      event.preventDefault();
      [...field.form.elements].find((control) => control.value === field.dataset.sends && control.type === "submit")?.click();
    }
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (control.matches("textarea, input")) return control.focus();
  // A part's key goes to it, and closes it only from there.
  if (!control.matches("details[open] > summary:not(:focus)")) control.click();
  if (control.matches("summary")) {
    // With the focus in it, the arrow keys and Page Down scroll the pane and not the page.
    control.focus({ preventScroll: true });
    const pane = control.closest(".context");
    if (pane.scrollHeight > pane.clientHeight) pane.scrollTop += control.getBoundingClientRect().top - pane.getBoundingClientRect().top;
    control.scrollIntoView({ block: "nearest" });
  }
});

// htmx would give the focus to the next item's field, where keys type and do not decide.
document.addEventListener("submit", () => document.getElementById("reason")?.blur(), true);
