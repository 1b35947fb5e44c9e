import { createBrowserRouter, Navigate, Outlet, RouterProvider, ScrollRestoration, useParams } from "react-router";
import { RESOURCES } from "./resources";
import { DetailPage } from "./ui/DetailPage";
import { EditPage, NewPage } from "./ui/FormPage";
import { ListPage } from "./ui/ListPage";
import type { Resource } from "./ui/model";
import { NotFoundPage } from "./ui/Page";
import { Shell } from "./ui/Shell";

function WithId({ Page, resource }: { Page: typeof DetailPage; resource: Resource }) {
  const { id = "" } = useParams();
  return /^\d+$/.test(id) ? (
    <Page key={`${resource.path} ${id}`} resource={resource} id={Number(id)} />
  ) : (
    <NotFoundPage />
  );
}

const router = createBrowserRouter([
  {
    element: (
      <Shell>
        <Outlet />
        <ScrollRestoration />
      </Shell>
    ),
    children: [
      { index: true, element: <Navigate to={`/${RESOURCES[0]?.path}`} replace /> },
      ...RESOURCES.flatMap((resource) => [
        { path: resource.path, element: <ListPage key={resource.path} resource={resource} /> },
        { path: `${resource.path}/new`, element: <NewPage key={resource.path} resource={resource} /> },
        { path: `${resource.path}/:id`, element: <WithId Page={DetailPage} resource={resource} /> },
        { path: `${resource.path}/:id/edit`, element: <WithId Page={EditPage} resource={resource} /> },
      ]),
      { path: "*", element: <NotFoundPage /> },
    ],
  },
]);

export function App() {
  return <RouterProvider router={router} />;
}
