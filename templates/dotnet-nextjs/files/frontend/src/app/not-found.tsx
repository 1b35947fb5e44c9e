"use client";

export { NotFoundPage as default } from "../ui/Page";
