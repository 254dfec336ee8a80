// Imports sellers' product and stock files into the catalog, and exports them again. Start at import-file.ts.
// The file formats themselves are in @shelfsync/import.

export { watchImports } from "./background";
export * from "./exports";
export { importFile } from "./import-file";
export { importList, readImport } from "./import-queries";
export { preview, previewFile } from "./preview";
export { deleteProfile, profileList, readProfile, saveProfile } from "./profile-queries";
export { importStream, type Piece } from "./stream";
export { fileQuery, importQuery, importRecord, profile, profileSettings } from "./schemas";
export { Interruption } from "./write";
