const token = localStorage.getItem("token");

Reflect.get(
  window,
  "SwaggerUIBundle",
)({
  url: "/api/openapi.json",
  dom_id: "#docs",
  validatorUrl: null, // Swagger UI would otherwise send the specification to an outside validator.
  tryItOutEnabled: true,
  requestInterceptor(/** @type {{headers: Record<string, string>}} */ request) {
    if (token) request.headers.Authorization ??= `Bearer ${token}`;
    return request;
  },
});
