package io.millrace.edge;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.Loopback;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import jakarta.ws.rs.ForbiddenException;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.NotAuthorizedException;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/**
 * Lets in the holders of a token or, if there are no tokens, programs on this machine. Never
 * another site's page.
 */
@Singleton
public final class ApiGuard {
  private static final Pattern PUSH_PATH =
      Pattern.compile("/v1/post/[^/]+|/druid/worker/v1/chat/[^/]+/push-events");

  // Quarkus makes request filters before its runtime configuration exists.
  private final Supplier<Optional<Tokens>> configuredTokens;

  ApiGuard(Provider<FleetSettings> settings) {
    configuredTokens = Suppliers.memoize(() -> settings.get().apiTokensDir().map(Tokens::new));
  }

  void checkTokens(@Observes @Priority(0) StartupEvent unused) {
    configuredTokens.get().ifPresent(Tokens::check);
  }

  /** Why nobody can be let in, if that is so. */
  public Optional<String> lockout() {
    String boundTo = ConfigProvider.getConfig().getValue("quarkus.http.host", String.class);
    return configuredTokens.get().isEmpty() && !Loopback.is(boundTo)
        ? Optional.of(
            "the API cannot listen on " + boundTo + " without tokens; set millrace.api-tokens-dir")
        : Optional.empty();
  }

  /**
   * A page can make a browser send here, saved password and all, but under the page's own Origin or
   * Host.
   */
  @ServerRequestFilter(preMatching = true)
  void admit(ContainerRequestContext request) {
    String host = requireNonNullElse(request.getUriInfo().getRequestUri().getAuthority(), "");
    String origin = request.getHeaderString("Origin");
    if (origin != null && !origin.equals("http://" + host) && !origin.equals("https://" + host)) {
      throw new ForbiddenException("the API does not answer other sites' pages");
    }
    Optional<Tokens> tokens = configuredTokens.get();
    if (tokens.isEmpty()) {
      lockout()
          .ifPresent(
              reason -> {
                throw new ForbiddenException(reason);
              });
      if (!Loopback.is(host)) {
        throw new ForbiddenException("without tokens, the API answers only at a loopback address");
      }
      return;
    }
    Tokens.Role role =
        tokens
            .get()
            .roleOf(request.getHeaderString("Authorization"))
            .orElseThrow(
                () ->
                    new NotAuthorizedException(
                        "send a token, as a bearer or as a password",
                        (Object) "Basic realm=\"millrace\""));
    if (role == Tokens.Role.PUSH && !PUSH_PATH.matcher(request.getUriInfo().getPath()).matches()) {
      throw new ForbiddenException("this token may only push events");
    }
    if (role == Tokens.Role.READ
        && !Set.of(HttpMethod.GET, HttpMethod.HEAD).contains(request.getMethod())
        && !request.getUriInfo().getPath().equals("/millrace/v1/query")) {
      throw new ForbiddenException("this token may only read");
    }
  }
}
