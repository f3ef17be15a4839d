// What changes the meaning of every number, and so stands above every view.
/** @import { Route } from "viewer/base/route.js" */
/** @import { Scope } from "viewer/data/model.js" */
/** @import { View } from "viewer/views/views.js" */
import { sum } from "viewer/base/collections.js";
import { html } from "viewer/base/dom.js";
import { counted } from "viewer/base/format.js";
import { hasPart, loadPart } from "viewer/data/parts.js";
import { flowEventOf } from "viewer/data/scope.js";
import { note } from "viewer/widgets/notes.js";

/**
 * A link may be to another run's page.
 * @param {Scope} scope
 * @param {View} view
 * @param {Route} route
 */
function unmetChoices({ profile, event, thread, interval }, { menus }, route) {
	const isKnown = profile.events.some(({ label }) => label === route.event);
	return [
		menus.includes("event") &&
			route.event &&
			!isKnown &&
			`This trace has no event ${route.event}, so this is ${event.label}.`,
		menus.includes("samples") &&
			route.thread &&
			!thread &&
			`This trace has no thread ${route.thread}, so these are all threads.`,
		menus.includes("samples") &&
			route.time &&
			!interval &&
			`${event.label} has no time ${route.time}, so this is the whole time.`,
	];
}

/** @param {Scope} scope */
function origin(scope) {
	const { event } = scope;
	const { isSoftwareMade, modelsPrediction } = flowEventOf(scope);
	const modelled = [event.isModelled && event.label, modelsPrediction && "mispredicts"].filter(Boolean);
	const texts = [
		isSoftwareMade && "Software-made: it tells of work done, and not of time.",
		modelled.length > 0 && `Modelled, and not measured: ${modelled.join(", ")}.`,
	].filter(Boolean);
	return texts.length > 0 && html("p", { class: "origin" }, texts.join(" "));
}

/**
 * @param {Scope} scope
 * @param {View} view
 * @param {Route} route
 */
export async function caveatsOf(scope, view, route) {
	const isOfBoth = !view.menus.includes("build") && hasPart("page", "comparison");
	const overviews = isOfBoth
		? await Promise.all(
				["new", "base"].filter((build) => hasPart(build, "index")).map((build) => loadPart(build, "index")),
			)
		: [scope.profile.overview];
	const isDamaged =
		overviews.some((overview) => overview.isDamaged) || (isOfBoth && (await loadPart("page", "comparison")).isDamaged);
	const lost = sum(overviews, (overview) => overview.lost);
	const texts = [
		isDamaged && "An input was cut short or damaged, so the counts may be too low.",
		lost > 0 && `The recorder lost ${counted(lost, "record")}, so the counts are too low.`,
		...unmetChoices(scope, view, route),
	];
	return [...texts.map((text) => (text ? note(text) : null)), view.name !== "trace" && origin(scope)];
}
