// Levenshtein's distance, in the ES5 that small engines have.
function distance(a, b) {
	var row = [], i, j;
	for (j = 0; j <= b.length; j++) row.push(j);
	for (i = 1; i <= a.length; i++) {
		var next = [i];
		for (j = 1; j <= b.length; j++)
			next.push(Math.min(row[j] + 1, next[j - 1] + 1, row[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1)));
		row = next;
	}
	return row[b.length];
}

var sum = 0;
for (var n = 1; n <= 2000; n++) sum += distance("left " + n * 7919, "right " + n * 104729);
print(sum);
