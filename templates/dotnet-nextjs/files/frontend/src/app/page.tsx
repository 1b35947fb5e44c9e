"use client";

import { redirect } from "next/navigation";
import { RESOURCES } from "../resources";

export default function Home() {
  redirect(`/${RESOURCES[0]?.path}`);
}
