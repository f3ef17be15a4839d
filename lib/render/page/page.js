function sortBy(heading) {
  const isNumeric = heading.classList.contains('n');
  const order = heading.getAttribute('aria-sort');
  const falls = order ? order == 'ascending' : isNumeric;
  const body = heading.closest('table').tBodies[0];
  const rows = [...body.rows].map(row => {
    const text = row.cells[heading.cellIndex].textContent;
    const digits = text.replaceAll(',', '');
    return { row, text, number: digits.startsWith('0x') ? +digits : parseFloat(digits) };
  });
  const compare = (a, b) => isNumeric ? a.number - b.number : a.text.localeCompare(b.text);
  const isUnknown = item => isNumeric && isNaN(item.number);
  rows.sort((a, b) => isUnknown(a) - isUnknown(b) || (falls ? compare(b, a) : compare(a, b)) || 0);
  body.append(...rows.map(item => item.row));
  for (const other of heading.parentNode.cells)
    other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', falls ? 'descending' : 'ascending');
}
function reveal(hash) {
  const details = document.getElementById(hash.slice(1))?.closest('details');
  if (details)
    details.open = true;
}
addEventListener('click', event => {
  const button = event.target.closest('th button'), link = event.target.closest('a');
  if (button)
    sortBy(button.parentNode);
  if (link)
    reveal(link.getAttribute('href'));
});
reveal(location.hash);
