{ for (i = 1; i <= NF; i++) count[$i]++ }
END { for (word in count) once += count[word] == 1; print once }
