package io.millrace.edge;

import io.millrace.fleet.settings.Loopback;
import jakarta.ws.rs.ForbiddenException;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.NotAuthorizedException;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Lets in the holders of a token or, if there are no tokens, programs on this machine. Never
 * another site's page.
 *
 * @param boundTo the address that the server listens on
 */
record AdmissionRule(Optional<Tokens> tokens, String boundTo) {
  private static final Pattern PUSH_PATH =
      Pattern.compile("/v1/post/[^/]+|/druid/worker/v1/chat/[^/]+/push-events");

  /** Why nobody can be let in, if that is so. */
  Optional<String> lockout() {
    return tokens.isEmpty() && !Loopback.is(boundTo)
        ? Optional.of(
            "the API cannot listen on " + boundTo + " without tokens; set millrace.api-tokens-dir")
        : Optional.empty();
  }

  /** Throws the reply to a request that is not let in. */
  void admit(String method, String host, String path, UnaryOperator<@Nullable String> headers) {
    // A page can make a browser send here, saved password and all, but under its own Origin or
    // Host.
    String origin = headers.apply("Origin");
    if (origin != null && !origin.equals("http://" + host) && !origin.equals("https://" + host)) {
      throw new ForbiddenException("the API does not answer other sites' pages");
    }
    if (tokens.isEmpty()) {
      if (!Loopback.is(boundTo) || !Loopback.is(host)) {
        throw new ForbiddenException(
            lockout().orElse("without tokens, the API answers only at a loopback address"));
      }
      return;
    }
    Tokens.Role role =
        tokens
            .get()
            .roleOf(headers.apply("Authorization"))
            .orElseThrow(
                () ->
                    new NotAuthorizedException(
                        "send a token, as a bearer or as a password",
                        (Object) "Basic realm=\"millrace\""));
    if (role == Tokens.Role.PUSH && !PUSH_PATH.matcher(path).matches()) {
      throw new ForbiddenException("this token may only push events");
    }
    if (role == Tokens.Role.READ
        && !Set.of(HttpMethod.GET, HttpMethod.HEAD).contains(method)
        && !path.equals("/millrace/v1/query")) {
      throw new ForbiddenException("this token may only read");
    }
  }
}
