package io.millrace.control;

import com.google.common.collect.ImmutableMap;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.lang3.StringUtils;
import org.eclipse.microprofile.openapi.annotations.Operation;

/** Serves the console as part of the API, so that a browser is asked for the same token. */
@Path("/")
public final class ConsolePages {
  private static final ImmutableMap<String, String> TYPES =
      ImmutableMap.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  /** Whatever an event holds, the page can load and run only its own files. */
  private static final String POLICY =
      "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  @GET
  @Operation(hidden = true)
  public Response page() throws IOException {
    return file("index.html");
  }

  @GET
  @Path("console/{name:[\\w/-]+(?:\\.\\w+)+}")
  @Operation(hidden = true)
  public Response file(String name) throws IOException {
    String type = TYPES.get(StringUtils.substringAfterLast(name, "."));
    try (InputStream content = ConsolePages.class.getResourceAsStream("/console/" + name)) {
      if (content == null || type == null) {
        throw new NotFoundException("the console has no " + name);
      }
      return Response.ok(content.readAllBytes(), type + ";charset=UTF-8")
          .header("Content-Security-Policy", POLICY)
          .header("X-Content-Type-Options", "nosniff")
          .header("Cache-Control", "no-cache")
          .build();
    }
  }
}
