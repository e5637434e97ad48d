// Package tracefile reads recorded movement from a CSV file, for `retick bench trace`.
//
// The header names the columns tick, entity, x, y, z, vx, vy, vz, yaw, pitch, health and flags, in
// any order and letter case; other columns are ignored. Each row is one entity at one tick, and rows
// may come in any order. A file means the same however an editor or a spreadsheet saved it. One that
// is wrong or ambiguous is refused with the line, the column, the value and the cause.
package tracefile
