package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.ForbiddenException;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** The API has no authentication, so only programs on this machine may use it, and no web page. */
@Singleton
public final class LoopbackGuard {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1]|::1)(:\\d+)?");

  private final String boundTo;

  LoopbackGuard(@ConfigProperty(name = "quarkus.http.host") String boundTo) {
    this.boundTo = boundTo;
  }

  void requireLoopback(@Observes StartupEvent unused) {
    if (!LOOPBACK.matcher(boundTo).matches()) {
      throw new IllegalStateException(
          "the API has no authentication, so it cannot listen on " + boundTo);
    }
  }

  /** A page can make a browser send here, but under the page's own Origin, or its own Host. */
  @ServerRequestFilter(preMatching = true)
  void refuseWebPages(ContainerRequestContext request) {
    String host = requireNonNullElse(request.getUriInfo().getRequestUri().getAuthority(), "");
    String origin = request.getHeaderString("Origin");
    if (!LOOPBACK.matcher(host).matches() || (origin != null && !origin.equals("http://" + host))) {
      throw new ForbiddenException(
          "the API answers only at a loopback address, and not to other sites");
    }
  }
}
