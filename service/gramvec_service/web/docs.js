// The API's page: Swagger UI on the service's own schema.

const schema = await (await fetch("openapi.json")).json();

// Examples go to wherever this page came from, so they work behind any proxy.
schema.servers = [{url: new URL(".", location).href.replace(/\/$/, "")}];

SwaggerUIBundle({
  spec: schema,
  dom_id: "#swagger",
  deepLinking: true,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  syntaxHighlight: false, // it takes seconds on a batch of vectors
  validatorUrl: null,
});
