print(factor(2^128 + 1));
print(#digits(200000!));
print(matdet(matrix(100, 100, i, j, random(1000))) % 97);
quit
