# shellcheck shell=bash
# Reads the data of a report's page, with no browser.

# page_parts PAGE: their names
page_parts() {
	sed -n 's|^<script type="application/gzip" id="\([^"]*\)">.*|\1|p' "$1"
}

# page_part PAGE NAME: the JSON of each part whose name matches that pattern
page_part() {
	sed -En "\#^<script type=\"application/gzip\" id=\"$2\">#s/<[^>]*>//gp" "$1" | base64 -d | gzip -d
}

# page_rows PAGE NAME TABLE: an object for each row
page_rows() {
	page_part "$1" "$2" | jq -c --arg table "$3" '.[$table] | . as $columns | range(first(.[] | length)) as $row | $columns | map_values(.[$row])'
}
