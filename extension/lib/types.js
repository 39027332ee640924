// The shapes that the server sends and the extension's parts pass to each other. Types only.

/**
 * @typedef {[number, number, number, number]} Region Left, top, width and height, as shares of the picture.
 * @typedef {{warp: number[], changed: Region[]}} Alignment
 */

/**
 * @typedef {object} Evidence
 * @property {string} id
 * @property {"image" | "caption"} found_by
 * @property {boolean | null} same_image
 * @property {string} source
 * @property {string} plugin
 * @property {string} url
 * @property {string} title
 * @property {string} caption
 * @property {string} text
 * @property {string} credit
 * @property {string | null} published
 * @property {string | null} archived
 * @property {boolean} crawled Whether `archived` is the day that a search engine first saw it.
 * @property {string} fetch_error
 * @property {string | null} taken
 * @property {{claim: string, rating: string} | null} review
 * @property {[number, number] | null} location
 * @property {boolean} thumbnail
 * @property {boolean} rejected
 * @property {boolean} shows_picture
 * @property {boolean} independent
 * @property {number | null} part
 * @property {Alignment | null} alignment
 */

/**
 * @typedef {object} Finding
 * @property {string} plugin
 * @property {"supports" | "contradicts" | "neutral"} stance
 * @property {string} text
 * @property {string[]} evidence
 * @property {string} quote
 * @property {[number, number] | null} caption_span In code points.
 * @property {string} basis
 * @property {string | null} aspect
 * @property {string} found
 * @property {string} label
 */

/**
 * @typedef {object} PluginRun
 * @property {string} name
 * @property {string | null} kind
 * @property {string} status
 * @property {number} seconds
 * @property {string} detail
 * @property {{calls: number, tokens: number, seconds: number, dropped: number} | null} spent
 */

/**
 * @typedef {object} Outcome
 * @property {string} id
 * @property {string} created
 * @property {"running" | "done" | "cancelled" | "failed"} state
 * @property {"supported" | "misleading" | "unverified"} verdict
 * @property {string | null} category
 * @property {string} summary
 * @property {string} rating The user's own verdict.
 * @property {string} note
 * @property {string} file_name
 */

/**
 * @typedef {Outcome & {
 *   advice: string, rated: string | null, checked_before: HistoryEntry[],
 *   capture: string | null, caption_from: string | null,
 *   claim: {caption: string, page_url: string | null, image_url: string | null, posted: string | null,
 *     caption_cut: boolean, parts: {kind: string, region: Region | null, seconds: number | null}[]},
 *   parts: {number: number, verdict: Outcome["verdict"], summary: string}[],
 *   shareable_image_url: string,
 *   findings: Finding[], evidence: Evidence[], plugins: PluginRun[], steps: {title: string, text: string}[],
 * }} Report
 */

/** @typedef {Outcome & {caption: string, page_url: string | null}} HistoryEntry */
/** @typedef {{name: string, label: string, media_type: string, suffix: string}} Format */

/**
 * @typedef {object} Setting
 * @property {string} key
 * @property {string} help
 * @property {"text" | "url" | "secret" | "integer" | "number" | "boolean"} type
 * @property {string | number | boolean | null} default
 * @property {string | number | boolean | null} value
 * @property {string[]} choices
 * @property {boolean} required
 * @property {boolean} set
 * @property {boolean} from_environment
 */

/**
 * @typedef {object} Plugin
 * @property {string} name
 * @property {string | null} kind
 * @property {"nothing" | "text" | "address" | "picture"} sends
 * @property {boolean} enabled
 * @property {string[]} destinations
 * @property {boolean} local
 * @property {boolean} consent
 * @property {boolean | null} picture_details
 * @property {"ready" | "off" | "broken" | "needs-setting" | "needs-consent" | "offline"} state
 * @property {boolean} ready
 * @property {string} detail
 * @property {string} description
 * @property {string} setup
 * @property {number | null} timeout
 * @property {Setting[]} settings
 */

/**
 * The library of fact checks.
 * @typedef {object} Library
 * @property {number} count
 * @property {string | null} updated
 * @property {number} download_bytes
 * @property {"idle" | "updating" | "failed"} state
 * @property {number | null} progress From 0 to 1.
 * @property {string | null} error
 */

/**
 * What the first run offers.
 * @typedef {object} Offer
 * @property {boolean} offline
 * @property {boolean} allowed Whether any web source is.
 * @property {Pick<Plugin, "name" | "sends" | "destinations" | "picture_details">[]} sources
 * @property {Library} [library] Absent if its plugin is switched off.
 */

/** @typedef {{sources: string[], details?: boolean, library: boolean, refresh?: boolean}} Choice */

/**
 * A claim's form fields, named as the server names them.
 * @typedef {object} Fields
 * @property {string} caption
 * @property {string} [caption_from]
 * @property {string} [capture]
 * @property {string} [page_url]
 * @property {string} [image_url]
 * @property {string} [posted]
 * @property {string} [file_name]
 * @property {string} [caption_cut] "true" if the post goes on past the caption.
 * @property {Fields[]} [choices] The candidates, where the page leaves it unclear. The user picks one first.
 */

/** @typedef {{fields: Fields, image?: Blob}} Submission */
/** @typedef {"down" | "unpaired" | "busy" | "missing" | "refused"} ProblemKind */
/** @typedef {{kind: ProblemKind, message: string}} Problem */

/**
 * What a screen shows of one check.
 * @typedef {object} CheckState
 * @property {string} [id]
 * @property {Report} [report]
 * @property {Problem} [problem]
 * @property {string} [code] The pairing code, while the server waits for approval.
 * @property {Search[]} [searches] The latest for each source.
 */

/** @typedef {{url: string, title: string, thumbnail_url: string}} Result One link on a page of results. */

/**
 * A reverse search in the user's browser.
 * @typedef {object} Search
 * @property {string} check
 * @property {string} source The engine, or the site of a page that was added by hand.
 * @property {"uploading" | "reading" | "blocked" | "slow" | "failed" | "added"} [stage]
 * @property {number} [count] The results that were handed in.
 * @property {string} [reason] Why it failed.
 */

/**
 * What one look at an engine's tab shows. All is absent while it loads.
 * @typedef {object} Sight
 * @property {boolean} [blocked] By a dialog or a challenge.
 * @property {boolean} [ready] For the picture.
 * @property {string} [address]
 * @property {string} [next] After an upload that does not move the tab, where the results are; empty if refused.
 * @property {Result[]} [results]
 */

/**
 * What the browser says about a click on the menu, or a shortcut.
 * @typedef {object} Hint
 * @property {"menu" | "pointer" | "pick"} how
 * @property {string} [srcUrl]
 * @property {string} [linkUrl]
 * @property {string} [frameUrl]
 * @property {number} [frameId]
 * @property {string} [selectionText]
 * @property {number} [targetElementId] Firefox only.
 */

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

export {};
