// The overview, the tables of words, and the page of one word.

const word = (id) => data.words[id];
const itself = (row) => row;
const callsOf = (id) => word(id).own[EVENTS];

function definitionTable(limit, brief) {
  const self = costColumns('Self', (id) => word(id).self);
  const total = costColumns('Total', (id) => word(id).total);
  return table([
    wordColumn('Word', itself),
    brief ? [self[1], total[1]] : [self, total],
    countColumn('Calls', callsOf),
    !brief && placeColumn('Defined at', word),
  ], data.definitions, {sortBy: 'Self %', limit});
}

const ownCostTable = (ids, limit) => table([
  wordColumn('Word', itself),
  costColumns('Cost', (id) => word(id).own),
  unit === TIME && countColumn('Calls', callsOf),
  !data.imported && placeColumn('Defined at', word),
], ids, {sortBy: 'Cost', limit});

function overviewPage() {
  const costliest = data.definitions.reduce((best, id) =>
    (word(id).self[unit] > word(best).self[unit] ? id : best), data.definitions[0]);
  const {hits, attempts, transitions, sameRun} = data.prediction;
  return [
    figures(
      ['Events', grouped(data.total[EVENTS]), 'executed words'],
      data.total[TIME] > 0 &&
        ['Sampled time', `${grouped(Math.round(data.total[TIME] / 1e6))} ms`, 'while recording'],
      costliest !== undefined && ['Costliest word', wordLink(costliest),
        `${percent(shareOf(word(costliest).self))} of ${unitName()} by itself`],
      ['Words that ran', grouped(data.wordsRan), !data.imported &&
        element('a', {href: '#words/never'}, `${grouped(data.wordsNeverRan)} never ran`)],
      [`Next-word accuracy${sameRun ? ', on training data' : ''}`, percent(ratio(hits, attempts)),
        `at ${percent(ratio(attempts, transitions))} coverage`]),
    data.imported
      ? card('Hottest words', 'An imported trace has no calls or source. Cost is in events.',
        ownCostTable(data.definitions, 20))
      : [flameGraph(), columns(
        card('Costliest words', `In ${unitName()}. Total includes the words that it calls.`,
          definitionTable(10, true)),
        card('Hottest lines', `In ${unitName()}, without the definitions that they call.`, table([
          placeColumn('Line', itself),
          shareColumn('Cost %', (line) => shareOf(line.cost)),
          codeColumn('Source', (line) => line.text.trim(), 'wide'),
        ], data.hotLines, {sortBy: 'Cost %', limit: 10})))],
  ];
}

function wordsPage(part) {
  const tables = data.imported
    ? [ownCostTable(data.definitions, 50)]
    : [definitionTable(25, false), ownCostTable(data.leaves, 25), table(
      [wordColumn('Word', itself), placeColumn('Defined at', word)],
      data.neverRan, {sortBy: 'Defined at', limit: 25})];
  const search = searchBox('Filter words', (query) => tables.forEach((view) =>
    view.filter((id) => nameOf(id).toLowerCase().includes(query))));
  if (data.imported) return card('Words', 'Cost is in events.', tables[0], search);

  const never = card('Words that never ran', 'Defined by the program, and not executed.', tables[2]);
  never.classList.toggle('chosen', part === 'never');
  return [
    card('Definitions', `Cost is in ${unitName()}. Self is a word with the built-ins and data ` +
      'words in its body; total adds the definitions that it calls.', tables[0], search),
    columns(
      card('Built-ins and data words', 'Their cost is part of the self costs above.', tables[1]),
      never),
  ];
}

function neighbourCard(title, note, list, columnList, sortBy) {
  if (!list) return null;
  const cut = list.size > list.rows.length ? ` The first ${list.rows.length} of ${list.size}.` : '';
  return card(title, note + cut,
    table([wordColumn('Word', ([id]) => id), columnList], list.rows, {sortBy}));
}

const costCard = (title, note, list) => neighbourCard(title, note, list, [
  countColumn('Calls', ([, count]) => count),
  costColumns('Cost', ([, , cost]) => cost ?? [0, 0]),
], 'Cost');

const countCard = (title, note, list) => neighbourCard(title, note, list, [
  countColumn('Count', ([, count]) => count),
  shareColumn('Share', ([, count]) => ratio(count, list.sum)),
], 'Count');

function forecastCard({threshold, chain, hits, misses, why}) {
  return card('Prediction', why, figures(
    ['Predicts', chain.length ? element('code', {class: 'name'}, chain.join(' ')) : 'nothing',
      `threshold ${threshold.toFixed(2)}`],
    ['Hits', grouped(hits), chain.length > 0 && `${percent(ratio(hits, hits + misses))} accuracy`],
    ['Misses', grouped(misses), data.prediction.sameRun && 'on training data']));
}

function wordPage(id) {
  const shown = word(id);
  if (!shown) return wordsPage();
  const costFigure = (label, cost) =>
    [label, costText(cost), `${percent(shareOf(cost))} of ${unitName()}`];
  const lines = data.sources[shown.source].lines.filter(([number]) =>
    number >= shown.line && number <= Math.max(shown.line, shown.lastLine ?? 0));
  const recursion = `Total cost in ${unitName()}. A recursive call's is part of the outer call's.`;
  return [
    element('div', {}, element('h1', {}, shown.name),
      placeLink(shown) || (shown.builtIn && element('span', {class: 'quiet'}, 'Built in'))),
    figures(['Calls', grouped(shown.own[EVENTS])], ...(shown.total && !data.imported
      ? [costFigure('Self', shown.self), costFigure('Total', shown.total)]
      : [costFigure('Cost', shown.own)])),
    lines.length > 0 && card('Source', `Each line's own cost in ${unitName()}.`, codeView(lines)),
    columns(
      costCard('Callers', recursion, shown.callers),
      costCard('Callees', recursion, shown.callees),
      costCard('Used in', 'The definitions whose code runs it.', shown.users),
      countCard('Targets', 'What EXECUTE, CATCH and DEFER performed here.', shown.targets),
      countCard('Predecessors', 'The event just before it.', shown.predecessors),
      countCard('Successors', 'The event just after it.', shown.successors)),
    shown.forecast && forecastCard(shown.forecast),
  ];
}

