// The selected words of one text, as offsets in code points, as Python counts them.

export const length = (text) => Array.from(text).length;
export const slice = (text, start, end) => Array.from(text).slice(start, end).join("");
export const overlap = (a, b) => a.start < b.end && b.start < a.end;

export function tokenBounds({ text, result }) {
  let units = 0;
  let points = 0;
  return (result.tokens ?? []).map((token) => {
    const at = text.indexOf(token, units);
    const start = points + length(text.slice(units, at));
    [units, points] = [at + token.length, start + length(token)];
    return { start, end: points };
  });
}

// The first and last token that the browser's selection touches, or null. A drag may run past the text.
export function selectedTokens(node, bounds) {
  const selection = getSelection();
  if (!selection.rangeCount || !node.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const offset = (container, within, otherwise) => {
    if (!node.contains(container)) return otherwise;
    const before = new Range();
    before.selectNodeContents(node);
    before.setEnd(container, within);
    return length(before.toString());
  };
  const start = offset(range.startContainer, range.startOffset, 0);
  const end = Math.max(offset(range.endContainer, range.endOffset, Infinity), start + 1);
  const first = bounds.findIndex((token) => token.end > start);
  const last = bounds.findLastIndex((token) => token.start < end);
  return first >= 0 && first <= last ? [first, last] : null;
}

// Shows a stretch as selected, even while the focus is in the editor. With no stretch, shows none.
export function highlight(node, stretch) {
  CSS.highlights?.clear();
  if (!stretch || !node) return;
  const place = (offset) => {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    for (let left = offset; walker.nextNode(); left -= length(walker.currentNode.data)) {
      const letters = Array.from(walker.currentNode.data);
      if (left <= letters.length) return [walker.currentNode, letters.slice(0, left).join("").length];
    }
  };
  const range = new Range();
  range.setStart(...place(stretch.start));
  range.setEnd(...place(stretch.end));
  if (CSS.highlights) CSS.highlights.set("chosen", new Highlight(range));
  else getSelection().setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
}
