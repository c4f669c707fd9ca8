package io.millrace.edge;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import io.millrace.fleet.settings.FleetSettings;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ContainerRequestContext;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Holds each request to the {@link AdmissionRule}. */
@Singleton
public final class ApiGuard {
  // Quarkus makes request filters before its runtime configuration exists.
  private final Supplier<AdmissionRule> rule;

  ApiGuard(Provider<FleetSettings> settings) {
    rule =
        Suppliers.memoize(
            () ->
                new AdmissionRule(
                    settings.get().apiTokensDir().map(Tokens::new),
                    ConfigProvider.getConfig().getValue("quarkus.http.host", String.class)));
  }

  void checkTokens(@Observes @Priority(0) StartupEvent unused) {
    rule.get().tokens().ifPresent(Tokens::check);
  }

  /** Why nobody can be let in, if that is so. */
  public Optional<String> lockout() {
    return rule.get().lockout();
  }

  @ServerRequestFilter(preMatching = true)
  void admit(ContainerRequestContext request) {
    rule.get()
        .admit(
            request.getMethod(),
            requireNonNullElse(request.getUriInfo().getRequestUri().getAuthority(), ""),
            request.getUriInfo().getPath(),
            request::getHeaderString);
  }
}
