// The flame graph: callers above their callees, each as wide as its total cost.

const ROW_HEIGHT = 22;
// Narrower frames appear on zooming in.
const LEAST_WIDTH = 0.001;

const flameNodes = data.nodes.rows.map(([, word, calls, self, total]) =>
  ({word, calls, self, total, parent: null, depth: 0, children: []}));
data.nodes.rows.forEach(([parent], index) => {
  if (parent === null) return;
  const node = flameNodes[index];
  node.parent = flameNodes[parent];
  node.depth = node.parent.depth + 1;
  node.parent.children.push(node);
});

// These last while the reader visits other pages.
const flameState = {zoom: flameNodes[0], query: ''};

// A word has the same warm colour wherever it appears.
const hueOf = (word) => 10 + (word * 29) % 41;

function flameGraph() {
  const root = flameNodes[0];
  const graph = element('div', {class: 'flame', role: 'group', 'aria-label': 'Flame graph'});
  const status = element('p', {class: 'status'});
  const found = element('span', {class: 'quiet', role: 'status'});
  const reset = button('Reset zoom', () => zoomTo(root));
  const search = searchBox('Search words', (query) => {
    flameState.query = query;
    draw();
  });
  search.value = flameState.query;
  // The frames on show, by node, from left to right.
  let frames = new Map();

  const matches = (node) =>
    flameState.query !== '' && nameOf(node.word).toLowerCase().includes(flameState.query);
  // A match within a match is counted once.
  const matchedCost = (node) => matches(node)
    ? node.total[unit]
    : node.children.reduce((sum, child) => sum + matchedCost(child), 0);
  const summary = (node) =>
    `total ${costText(node.total)} (${percent(shareOf(node.total))}) · ` +
    `self ${costText(node.self)} (${percent(shareOf(node.self))})` +
    (node.calls ? ` · calls ${grouped(node.calls)}` : '');
  const describe = (node) => replaceContent(status,
    wordLink(node.word), ` · ${summary(node)} `, placeLink(data.words[node.word]));

  function zoomTo(node) {
    flameState.zoom = node;
    draw();
    frames.get(node).focus({preventScroll: true});
  }

  function onKey(event, node) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const row = [...frames.keys()].filter((other) => other.depth === node.depth);
    const moves = {
      ArrowUp: node.parent,
      ArrowDown: node.children[0],
      ArrowLeft: row[row.indexOf(node) - 1],
      ArrowRight: row[row.indexOf(node) + 1],
    };
    if (event.key in moves) frames.get(moves[event.key])?.focus();
    else if (event.key === 'Escape') zoomTo(root);
    else if (event.key.toLowerCase() === 'w') location.hash = `#word/${node.word}`;
    else return;
    event.preventDefault();
  }

  function addFrame(node, left, width) {
    const above = node.depth < flameState.zoom.depth;
    const look = matches(node) ? 'match' : above || flameState.query ? 'faded' : '';
    const label = `${nameOf(node.word)}: ${summary(node)}`;
    frames.set(node, element('button', {
      class: `frame ${look}`, type: 'button', title: label, 'aria-label': label,
      tabindex: node === flameState.zoom ? 0 : -1,
      style: `left: ${100 * left}%; width: ${100 * width}%; ` +
        `top: ${ROW_HEIGHT * node.depth}px; --hue: ${hueOf(node.word)}`,
      onclick: () => zoomTo(node),
      onkeydown: (event) => onKey(event, node),
      onmouseenter: () => describe(node),
      onfocus: () => describe(node),
    }, width > 0.018 && nameOf(node.word)));
  }

  function addSubtree(node, left, width) {
    addFrame(node, left, width);
    node.children.sort((a, b) => b.total[unit] - a.total[unit]);
    for (const child of node.children) {
      const childWidth = width * ratio(child.total[unit], node.total[unit]);
      if (childWidth < LEAST_WIDTH) break;
      addSubtree(child, left, childWidth);
      left += childWidth;
    }
  }

  function draw() {
    frames = new Map();
    for (let node = flameState.zoom.parent; node; node = node.parent) addFrame(node, 0, 1);
    addSubtree(flameState.zoom, 0, 1);
    const depth = [...frames.keys()].reduce((most, node) => Math.max(most, node.depth), 0);
    graph.style.height = `${ROW_HEIGHT * (depth + 1)}px`;
    replaceContent(graph, [...frames.values()]);
    reset.disabled = flameState.zoom === root;
    found.textContent =
      flameState.query && `${percent(ratio(matchedCost(root), root.total[unit]))} matched`;
    describe(flameState.zoom);
  }

  draw();
  graph.addEventListener('mouseleave', () => describe(flameState.zoom));
  const omitted = data.nodes.size - flameNodes.length;
  return card('Flame graph',
    `Width is total cost in ${unitName()}. Click or Enter zooms, arrows move, ` +
      'W opens the word, Esc resets. A recursive call joins the frame above that has its name.' +
      (omitted ? ` The ${grouped(omitted)} cheapest paths are left out.` : ''),
    [status, graph], [found, search, reset]);
}

