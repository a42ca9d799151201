// The list of routes and their answers, made from the server's OpenAPI description.
import { byId, element } from "./dom.js";

const { paths, components } = await (await fetch("openapi.json")).json();
// `folioflow view` has only the library.
byId("submitting").hidden = !paths["/parse"];

function typeOf(schema = {}) {
  if (schema.$ref) return schema.$ref.split("/").at(-1);
  if (schema.prefixItems) return `[${schema.prefixItems.map((item) => item.title?.toLowerCase() ?? typeOf(item)).join(", ")}]`;
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return (schema.enum ?? schema.anyOf?.map(typeOf) ?? [schema.const ?? schema.type]).join(" | ");
}

const prose = (text = "") => text.split("`").map((piece, index) => (index % 2 ? element("code", {}, piece) : piece));

function section(title, description, rows) {
  const line = ([name, ...facts]) =>
    element("tr", {}, element("th", {}, name), element("td", {}, prose(facts.filter(Boolean).join(" · "))));
  const parts = [element("h2", {}, title), element("p", {}, prose(description)), element("table", {}, rows.map(line))];
  document.querySelector("main").append(element("section", {}, parts));
}

const fieldRow = (name, schema) => [name, typeOf(schema), typeof schema.default !== "object" && schema.default && `default ${schema.default}`, schema.description];

for (const [path, methods] of Object.entries(paths)) {
  for (const [method, { description, parameters = [], requestBody, responses }] of Object.entries(methods)) {
    const answers = Object.entries(responses).map(([status, answer]) => {
      const [type, body] = Object.entries(answer.content ?? {})[0] ?? [];
      return [status, status < 300 ? (body?.schema?.$ref ? typeOf(body.schema) : type ?? "No content") : answer.description];
    });
    const query = parameters.filter((parameter) => parameter.in === "query");
    const form = requestBody?.content["multipart/form-data"]?.schema.properties ?? {};
    const body = requestBody?.content["application/json"]?.schema;
    section(`${method.toUpperCase()} ${path}`, description, [
      ...Object.entries(form).map(([name, field]) => [name, "A field of a multipart form", field.description]),
      ...(body ? [["Body", typeOf(body)]] : []),
      ...query.map(({ name, schema }) => fieldRow(`?${name}`, schema)),
      ...answers,
    ]);
  }
}
for (const [name, schema] of Object.entries(components.schemas)) {
  const fields = Object.entries(schema.properties ?? {}).map((field) => fieldRow(...field));
  section(name, schema.description, schema.properties ? fields : [[typeOf(schema)]]);
}
