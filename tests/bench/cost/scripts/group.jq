map(select(.active)) | group_by(.group) | map({group: .[0].group, total: (map(.price) | add), tags: (map(.tags[]) | unique)})
