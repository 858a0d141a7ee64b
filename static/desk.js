// The review desk by keyboard: a key presses the control that names it in `data-key`.
(() => {
  const find = (selector, within = document) => within.querySelector(selector);
  const rubrics = () => [...document.querySelectorAll(".rubric fieldset:not([disabled])")];
  // The desk that is likely to come next, and the one that it was loaded for.
  let ahead = null;
  let askedFor = null;
  // While a decision is under way: the keys pressed since, which are meant for what is shown.
  let early = null;

  function press(key) {
    if (answerRubric(key)) return true;
    const control = [...document.querySelectorAll("[data-key]")].find(
      (each) => each.dataset.key === key && !each.matches("details.asks:not([open]) button"),
    );
    if (!control) return false;
    const closed = control.parentElement.closest("details:not([open])");
    if (closed && !control.matches("summary")) closed.open = true;
    if (control.matches("textarea, input:not([type=radio])")) {
      control.focus();
      return true;
    }
    // A part's key goes to it, and closes it only from there.
    if (!control.matches("details[open] > summary:not(:focus)")) control.click();
    if (control.matches("summary")) {
      // With the focus in it, the arrow keys and Page Down scroll the pane and not the page.
      control.focus({ preventScroll: true });
      const pane = control.closest(".context");
      if (pane && pane.scrollHeight > pane.clientHeight) {
        pane.scrollTop += control.getBoundingClientRect().top - pane.getBoundingClientRect().top;
      }
      control.scrollIntoView({ block: "nearest" });
      find("select", control.parentElement)?.focus();
    }
    return true;
  }

  // Of several rubrics, a key answers the first that is open. The last answer sends them all.
  function answerRubric(key) {
    const open = rubrics().filter((each) => !find(":checked", each));
    const last = rubrics().findLast((each) => find(":checked", each));
    const choice = open[0] && [...open[0].elements].find((each) => each.dataset.answer === key);
    if (key === "z" && last) find(":checked", last).checked = false;
    else if (choice) choice.checked = true;
    else return false;
    if (choice && open.length === 1) find("#send").click();
    else markRubric()?.scrollIntoView({ block: "nearest" });
    return true;
  }

  function markRubric() {
    const current = rubrics().find((each) => !find(":checked", each));
    for (const each of rubrics()) each.parentElement.classList.toggle("current", each === current);
    return current?.parentElement;
  }

  document.addEventListener("change", markRubric);
  document.addEventListener("keydown", (event) => {
    // A held key must not rule on items that nobody has read.
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const key = event.key.toLowerCase();
    if (early) {
      early.push(key);
      return;
    }
    const field = event.target.closest("textarea, select, input:not([type=radio])");
    const sends = field?.dataset.sends;
    if (!field || (sends && key === "z" && !event.shiftKey && !field.value)) {
      if (press(key)) event.preventDefault();
    } else if (key === "escape") {
      field.blur();
    } else if (key === "enter" && !event.shiftKey && sends) {
      event.preventDefault();
      [...field.form.elements].find((each) => each.type === "submit" && each.value === sends)?.click();
    }
  });

  async function post(address, body) {
    const response = await fetch(address, { method: "POST", body });
    if (!response.ok) throw new Error(`${address} answered ${response.status}`);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    return { page, address: response.url };
  }

  function show(selector, element) {
    // htmx would give the focus to the next item's field, where keys type and do not decide.
    document.activeElement?.blur();
    htmx.swap(selector, element.outerHTML, { swapStyle: "outerHTML", settleDelay: 0 });
    markRubric();
    scrollTo(0, 0);
    // On a phone the form is at the foot of the page, and its request for a reason with it.
    find("#decision:has(.errorlist)")?.scrollIntoView({ block: "nearest" });
  }

  async function loadAhead() {
    const desk = find("#desk");
    if (!desk?.dataset.ahead || askedFor === desk) return;
    [ahead, askedFor] = [null, desk];
    const token = new URLSearchParams({ csrfmiddlewaretoken: find("#decision").csrfmiddlewaretoken.value });
    const answer = await post(desk.dataset.ahead, token).catch(() => null);
    if (askedFor !== desk || early) return;
    ahead = answer && find("#desk", answer.page);
    desk.dataset.loaded = "";
  }

  // The next item shows at once. Only the answer says whether a reason is needed, or the machine's
  // verdict would have to be in the page. So no key counts until it has come.
  async function decide(form, submitter) {
    const [body, desk, guess] = [new URLSearchParams(new FormData(form, submitter)), find("#desk"), ahead];
    const sent = post(form.action, body);
    [early, ahead] = [[], null];
    if (guess) show("#desk", guess);
    find("#content").ariaBusy = "true";
    let meant = [];
    try {
      const { page, address } = await sent;
      if (guess && find("#desk", page)?.dataset.shows === guess.dataset.shows) {
        for (const notice of document.querySelectorAll("#content > .notice")) notice.remove();
        find("#desk").before(...page.querySelectorAll("#content > .notice"));
        find("#left").replaceWith(find("#left", page));
        meant = early;
      } else {
        show("#content", find("#content", page));
      }
      history.replaceState(null, "", address);
      document.title = page.title;
    } catch {
      find("#desk").replaceWith(desk);
      find("#trouble").hidden = false;
    }
    find("#content").ariaBusy = early = null;
    loadAhead();
    for (const key of meant) if (!early) press(key);
  }

  document.addEventListener("submit", (event) => {
    if (early) {
      event.preventDefault();
    } else if (event.target.id === "decision") {
      event.preventDefault();
      decide(event.target, event.submitter);
    } else if (!event.defaultPrevented) {
      // The page is being left, and a second Z would undo something else.
      early = [];
    }
  });
  addEventListener("pageshow", () => {
    early = null;
    markRubric();
    loadAhead();
  });
})();
