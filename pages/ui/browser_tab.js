// The browser's half of browser_tab.py. The module is loaded once for each page load.

// sessionStorage belongs to one tab, survives a reload and is never sent unasked.
const TOKEN_KEY = "pca-lens-token";
const NAVIGATION_TIMEOUT_MS = 1500;
const app = document.querySelector(".stApp");
const startedDownloads = new Set();
let token = readStoredToken();
let sendToken, connectionId, scrollRequestId, fileEventCount;

export default function ({ data, setTriggerValue }) {
  if (data.connectionId) {
    sendToken = () => setTriggerValue("answer", { token });
    if (data.connectionId !== connectionId) sendToken();
    connectionId = data.connectionId;
    return;
  }
  storeToken(data.token);
  for (const [id, fileName] of Object.entries(data.downloads)) saveDownload(id, fileName);
  if (data.scrollRequest && data.scrollRequest[1] !== scrollRequestId) scrollIntoView(data.scrollRequest[0]);
  scrollRequestId = data.scrollRequest?.[1];
  if (data.fileEventCount !== (fileEventCount ?? data.fileEventCount)) closeCoveringSidebar();
  fileEventCount = data.fileEventCount;
}

// A browser that blocks site data throws on any access. The token then lasts until the next reload.
function readStoredToken() {
  try {
    return sessionStorage.getItem(TOKEN_KEY) ?? "";
  } catch {
    return "";
  }
}

function storeToken(newToken) {
  token = newToken;
  try {
    sessionStorage.setItem(TOKEN_KEY, token);
  } catch {}
}

async function saveDownload(id, fileName) {
  if (startedDownloads.has(id)) return;
  startedDownloads.add(id);
  const response = await fetch(`download/${id}`, { method: "POST", headers: { "X-Workspace-Token": token } });
  if (!response.ok) return;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function scrollIntoView(containerKey) {
  await waitForAttribute("testScriptState", "notRunning");
  document.querySelector(`.st-key-${containerKey}`)?.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

// On a phone the sidebar would hide the new page or table, or the reason why a file was rejected.
function closeCoveringSidebar() {
  if (innerWidth < 768)
    document.querySelector('.stSidebar[data-collapsed="false"] [data-testid="stSidebarCollapseButton"] button')?.click();
}

addEventListener("click", ({ target }) => {
  if (target.closest('.stSidebar a, [role="dialog"] .stFormSubmitButton')) closeCoveringSidebar();
});

function waitForAttribute(name, value, timeoutMs = 10_000) {
  return new Promise((resolve) => {
    const finish = () => resolve(observer.disconnect());
    const observer = new MutationObserver(() => app.dataset[name] === value && finish());
    observer.observe(app, { attributes: true });
    setTimeout(finish, app.dataset[name] === value ? 0 : timeoutMs);
  });
}

// After a reconnection Streamlit starts no run, and the server may have forgotten the session or the workspace.
new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && sendToken()).observe(app, {
  attributeFilter: ["data-test-connection-state"],
});

// The second click of a double click would land on whatever has replaced a button that acts on rows.
let isGuardedClick = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail <= 1) isGuardedClick = Boolean(event.target.closest('[class*="st-key-guarded-"]'));
    else if (isGuardedClick) cancelEvent(event);
  },
  true,
);

// Typed text is sent when its field loses the focus, and a page switch in the same moment would cancel that run.
let uncommittedField = null;
addEventListener("input", ({ target }) => (uncommittedField = target.closest(".stTextInput, .stNumberInput")), true);
new MutationObserver(() => {
  if (app.dataset.testScriptState === "notRunning" && !uncommittedField?.contains(document.activeElement))
    uncommittedField = null;
}).observe(app, { attributeFilter: ["data-test-script-state"] });
addEventListener(
  "click",
  async (event) => {
    const link = event.target.closest("a[href]");
    if (!link || !uncommittedField?.isConnected || event.ctrlKey || event.metaKey) return;
    cancelEvent(event);
    uncommittedField = null;
    await waitForAttribute("testScriptState", "running", NAVIGATION_TIMEOUT_MS);
    await waitForAttribute("testScriptState", "notRunning", NAVIGATION_TIMEOUT_MS);
    (link.isConnected ? link : [...document.links].find(({ href }) => href === link.href))?.click();
  },
  true,
);

function cancelEvent(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}
