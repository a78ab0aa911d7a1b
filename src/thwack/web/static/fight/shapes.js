// The page's names for what the server sends of a fight. `npm run check` makes "thwack-api" from the API's schema.

/** @import * as Api from "thwack-api" */

/** @typedef {Api.PlainOffer} Offer An attack or action. */
/** @typedef {Api.FullCard} Card */
/** @typedef {Api.LatestEntry} Entry */
/** @typedef {Api.Left} Left */
/** @typedef {Api.Question} Question */
/** @typedef {Api.ListedSeat} Seat */
/** @typedef {Api.OwnSeat} OwnSeat */
/** @typedef {Api.MastersView} MastersView */
/** @typedef {Omit<Api.SeatView, "seat"> & {id: string}} View */
/** @typedef {View & {seat?: OwnSeat}} PlayersView */

/** @typedef {(command: string, body?: object | (() => object), options?: {ask?: boolean}) => Promise<any>} Send */

export {};
