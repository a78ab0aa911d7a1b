// Swagger UI would otherwise send the specification to an outside validator.
SwaggerUIBundle({ url: "/api/openapi.json", dom_id: "#docs", validatorUrl: null, tryItOutEnabled: true });
