// A click on a `.lens-copy` button copies the `.lens-paper` after it, as HTML and as tab-separated text.
// navigator.clipboard exists only in a secure context, so this handles the copy event instead.
if (!window.hasLensCopyListener) {
  window.hasLensCopyListener = true;
  document.addEventListener("click", (event) => {
    const button = event.target.closest?.(".lens-copy");
    if (!button) return;
    const source = button.parentElement.querySelector(".lens-paper");
    // An apostrophe keeps a spreadsheet from running a name as a formula.
    const getText = ({ textContent: text }) =>
      text.replace(/\s+/g, " ").replace(/^(?!-[\d.]+%?$)(?= ?["=+\-@])/, "'");
    const lines = [...source.querySelectorAll("tr")].map((row) => [...row.cells].map(getText).join("\t"));
    const writeClipboard = (copyEvent) => {
      copyEvent.clipboardData.setData("text/html", source.innerHTML);
      copyEvent.clipboardData.setData("text/plain", lines.join("\n"));
      copyEvent.preventDefault();
    };
    document.addEventListener("copy", writeClipboard, true);
    // Safari copies only if something is selected, and after a failure the selection can be copied with the keyboard.
    getSelection().selectAllChildren(source);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", writeClipboard, true);
    if (isCopied) getSelection().removeAllRanges();
    const status = button.parentElement.querySelector("[role=status]");
    status.textContent = isCopied ? "Copied." : "Press Ctrl+C or ⌘C to copy it.";
    setTimeout(() => (status.textContent = ""), 5000);
  });
}
