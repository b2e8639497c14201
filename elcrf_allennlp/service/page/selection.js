// The selected words of one text, by mouse or by arrow keys, as offsets in code points.

const length = (text) => Array.from(text).length;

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

// The first and last token that the browser's selection touches, or null.
export function selectedTokens(node, bounds) {
  const selection = getSelection();
  if (!selection.rangeCount || !node.contains(selection.anchorNode)) return null;
  const range = selection.getRangeAt(0);
  const offset = (container, within) => {
    const before = new Range();
    before.selectNodeContents(node);
    before.setEnd(container, within);
    return length(before.toString());
  };
  const start = offset(range.startContainer, range.startOffset);
  const end = Math.max(offset(range.endContainer, range.endOffset), start + 1);
  const first = bounds.findIndex((token) => token.end > start);
  const last = bounds.findLastIndex((token) => token.start < end);
  return first >= 0 && first <= last ? [first, last] : null;
}

export function select(node, { start, end }) {
  const place = (offset) => {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    for (let left = offset; walker.nextNode(); left -= length(walker.currentNode.data)) {
      const letters = Array.from(walker.currentNode.data);
      if (left <= letters.length) return [walker.currentNode, letters.slice(0, left).join("").length];
    }
  };
  getSelection().setBaseAndExtent(...place(start), ...place(end));
}
