const token = localStorage.getItem("token");

SwaggerUIBundle({
  url: "/api/openapi.json",
  dom_id: "#docs",
  validatorUrl: null, // Swagger UI would otherwise send the specification to an outside validator.
  tryItOutEnabled: true,
  requestInterceptor(request) {
    if (token) request.headers.Authorization ??= `Bearer ${token}`;
    return request;
  },
});
