import type { Body, Reply } from "../api";

export type Plan = Reply<"POST /config/plan">;
export type SettingChange = Plan["changes"][number];
export type AccountEffect = Plan["effects"][number];
export type SellerReplay = Reply<"POST /config/replay">["sellers"][number];
export type FileRequest = Body<"POST /config/plan">;

export const nameOf = ({ tenant, account }: AccountEffect): string => `${tenant} / ${account}`;
