// Runs beside a frame that holds a page. Lays the page out at two widths, and leaves a list of what is amiss.
function faultsOf(view) {
  const faults = [];
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const within = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
  for (const svg of view.document.querySelectorAll('figure > svg')) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
    labels.forEach(([text, box], i) => {
      if (!within(box, frame)) faults.push(`"${text}" leaves its chart`);
      if (box.height < 10) faults.push(`"${text}" is too small to read`);
      for (const [other, otherBox] of labels.slice(0, i)) {
        if (overlap(box, otherBox)) faults.push(`"${text}" meets "${other}"`);
      }
    });
    for (const marker of svg.querySelectorAll('.marker')) {
      if (!within(marker.getBoundingClientRect(), frame)) faults.push('a marker leaves its chart');
    }
  }
  if (view.document.documentElement.scrollWidth > view.innerWidth) faults.push('the page scrolls sideways');
  return faults.map(fault => `at ${view.innerWidth} px, ${fault}`);
}

// A frame can be narrower than the least window that Chromium allows.
addEventListener('load', () => {
  const frame = document.querySelector('iframe');
  const faults = [375, 1100].flatMap(width => {
    frame.style.width = `${width}px`;
    frame.getBoundingClientRect();
    return faultsOf(frame.contentWindow);
  });
  const labels = frame.contentDocument.querySelectorAll('text').length;
  document.body.innerHTML = '<pre></pre>';
  document.querySelector('pre').textContent = JSON.stringify({faults, labels});
});
