import { useSyncExternalStore } from "react";
import { ResourcePage } from "./ui/ResourcePage";
import { RESOURCES, TITLE } from "./ui/resources";

function onHashChange(notify: () => void) {
  window.addEventListener("hashchange", notify);
  return () => window.removeEventListener("hashchange", notify);
}

export function App() {
  const hash = useSyncExternalStore(onHashChange, () => window.location.hash);
  const current = RESOURCES.find(({ path }) => hash === `#/${path}`) ?? RESOURCES[0];
  return (
    <>
      <nav>
        <strong>{TITLE}</strong>
        {RESOURCES.map((resource) => (
          <a key={resource.path} href={`#/${resource.path}`} aria-current={resource === current ? "page" : undefined}>
            {resource.pluralLabel}
          </a>
        ))}
      </nav>
      {current && <ResourcePage key={current.path} resource={current} />}
    </>
  );
}
