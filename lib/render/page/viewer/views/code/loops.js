// The pane of a function's own loops.
/** @import { Listing, Scope } from "viewer/data/model.js" */
import { hex, lineLabel } from "viewer/base/format.js";
import { ownFrame } from "viewer/data/names.js";
import { rowAt } from "viewer/data/parts.js";
import { loopColumns } from "viewer/views/loops.js";
import { Grid } from "viewer/widgets/grid.js";
import { placeLink } from "viewer/widgets/links.js";

/**
 * @param {Scope} scope
 * @param {Listing} listing
 */
export function loopsPane(scope, { loops }) {
	const [share, ...counts] = loopColumns(scope).filter(({ title }) => ["share", "trips", "entries"].includes(title));
	/** @type {typeof share} */
	const where = {
		title: "loop",
		value: ({ frame, place }) => lineLabel(ownFrame(rowAt(scope.profile.frames, frame))) ?? hex(place.address),
		link: ({ place }) => placeLink(place),
	};
	return loops.length > 0 && new Grid({ label: "its loops", columns: [share, where, ...counts], rows: loops }).element;
}
