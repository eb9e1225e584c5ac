// The frame around the views. It asks for the shown one's state every second while the page is visible.

/* global Option, address, site, session, ask, put, link, time, outcome, Overview, JobView, jobList, pastList, nodeTable, teamList */
/* global el, utc, pageHeader, searchBox, choice, SECOND */

const VIEWS = {
  "": ["Overview", () => new Overview()],
  jobs: ["Jobs", jobList],
  ...(site.logins ? { past: ["History", pastList] } : {}),
  nodes: ["Nodes", nodeTable],
  teams: ["Teams", teamList],
};

const search = searchBox("Search job, team, user or node", () => {
  // A view that cannot search hands over to the list of jobs.
  if (["", "jobs"].includes(address.get("view"))) address.replace({ search: search.value, cursor: "" });
  else history.pushState(null, "", address.of({ view: "jobs", pool: address.get("pool"), search: search.value }));
  refresh();
});
const pools = choice("Pool", [], () => (location.hash = address.with({ pool: pools.value, cursor: "", zoom: "" })));
const [tabs, subtitle, pulse, who, notice, content] = ["nav", "span.faint", "span.right", "span.faint", ".notice", ""].map((spec) => el(spec));
document.body.append(pageHeader("live", tabs, subtitle, pulse, pools, search, who), el("main", notice, outcome, content));

const made = new Map();
let shown = { key: null };
let turn = 0;
let timer;

function warn(lines) {
  const said = lines.filter(Boolean);
  notice.hidden = said.length === 0;
  put(notice, ...said.map((line) => el("", line)));
}

function open(key, make) {
  if (shown.key === key) return;
  shown.view?.leave?.();
  shown = { key, view: make(), isNew: true };
  outcome.replaceChildren();
  content.replaceChildren();
  document.title = `Sluice · ${shown.view.title}`;
}

function signIn(token) {
  session.token = token;
  refresh();
}

function loginView() {
  const token = Object.assign(el("input"), { type: "password", id: "token", ariaLabel: "Token", placeholder: "Token", autocomplete: "off", size: 40 });
  const form = el("form.below", token, el("button", "Sign in"), site.oidc ? link("login", "Sign in through your organisation") : null);
  form.onsubmit = (event) => {
    event.preventDefault();
    signIn(token.value.replace(/[^!-~]/g, ""));
  };
  return { title: "sign in", element: el("section.card", el("h2", "Sign in"), el("p", "Paste the token that your operator made with `sluice token`."), form) };
}

function showFrame() {
  const current = address.get("view");
  const tab = ([view, [label]]) => Object.assign(link(address.of({ view, pool: address.get("pool") }), label), { ariaCurrent: view === current ? "page" : null });
  put(tabs, ...Object.entries(VIEWS).map(tab));
  if (search.value !== address.get("search")) search.value = address.get("search");
  const me = site.logins && session.me;
  put(who, me && `${me.user} (${me.role}) `, me && Object.assign(el("button", "Sign out"), { onclick: () => signIn(null) }));
}

/** A list can span the pools, and the overview is always of one. */
function showPools(names, chosen) {
  const all = ["", "job"].includes(address.get("view")) ? [] : [new Option("All pools", "")];
  put(pools, ...all, ...names.map((name) => new Option(name)));
  Object.assign(pools, { value: chosen, hidden: names.length < 2 });
}

function showPulse({ old, asOfMs, subtitle: words, warnings = [] }) {
  put(subtitle, words);
  put(pulse, old ? el("span.warn", "● not current" + (asOfMs ? ": as of " + time(asOfMs) : "")) : asOfMs && el("span.good", `● ${utc(asOfMs).slice(11)} UTC`));
  document.body.classList.toggle("old", Boolean(old));
  warn(warnings);
}

function showFailure(error) {
  if (error.status === 401) {
    signIn(null);
    return warn([`You are signed out: ${error.message}.`]);
  }
  document.body.classList.add("old");
  put(pulse, el("span.bad", error.status ? "● not current" : "● no connection"));
  warn([error.status ? error.message : "The server does not answer. This is the last state that it sent."]);
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++turn;
  showFrame();
  if (site.logins && !session.token) {
    open("login", loginView);
    showPools([], "");
    showPulse({});
    if (shown.isNew) content.replaceChildren(shown.view.element);
    shown.isNew = false;
    return;
  }
  const name = Object.hasOwn(VIEWS, address.get("view")) ? address.get("view") : "";
  if (address.get("view") === "job") open(location.hash, () => new JobView());
  else open(name, () => made.get(name) ?? made.set(name, VIEWS[name][1]()).get(name));
  try {
    const answer = await shown.view.load();
    // After any wait, the user may have signed out, or in as another.
    if (mine !== turn) return;
    // Until the server has reached Kafka it cannot say, and the overview says so itself.
    const me = session.me ?? (!answer.snapshot || answer.pool ? await ask("api/v1/me") : null);
    if (mine !== turn) return;
    session.me = me;
    if (shown.isNew) content.replaceChildren(shown.view.element);
    shown.isNew = false;
    const state = shown.view.show(answer);
    showFrame();
    showPools(answer.snapshot ? answer.pools : session.me.pools, state.pool ?? address.get("pool"));
    showPulse(state);
  } catch (error) {
    if (mine !== turn) return;
    showFailure(error);
  }
  if (mine === turn && !document.hidden) timer = setTimeout(refresh, SECOND);
}

if (address.get("token")) {
  session.token = address.get("token");
  address.replace({ token: "" });
}
window.addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", refresh);
refresh();
