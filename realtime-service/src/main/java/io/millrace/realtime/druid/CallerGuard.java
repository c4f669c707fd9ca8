package io.millrace.realtime.druid;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
import com.google.common.net.InetAddresses;
import com.google.common.util.concurrent.RateLimiter;
import io.millrace.fleet.settings.Authorization;
import io.millrace.fleet.settings.Loopback;
import io.millrace.fleet.settings.RealtimeSettings;
import io.millrace.fleet.settings.Senders;
import io.millrace.fleet.stage.Problems;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets in Druid's servers: by their login, by their address, or since they are on this machine. */
final class CallerGuard {
  private static final Logger LOG = LoggerFactory.getLogger(CallerGuard.class);

  /** Why a request is not let in. */
  enum Refusal {
    SENDER(403, "its address is not among millrace.realtime.senders"),
    LOGIN(401, "it lacks the login of millrace.realtime.credentials-file"),
    PAGE(403, "it may come from a page in a browser");

    private final int status;
    private final String reason;

    Refusal(int status, String reason) {
      this.status = status;
      this.reason = reason;
    }
  }

  private final Senders senders;
  private final Optional<Path> credentials;
  private final String ownHost;
  private final RateLimiter warnings = RateLimiter.create(0.1);
  private volatile List<String> logins = List.of();

  /** Throws {@link IllegalArgumentException} if the settings are wrong, or would let anyone in. */
  CallerGuard(RealtimeSettings settings, URI url) {
    senders = new Senders("millrace.realtime.senders", settings.senders().orElse(List.of()));
    credentials = settings.credentialsFile();
    ownHost = url.getAuthority();
    checkArgument(
        Loopback.is(settings.host())
            || credentials.isPresent()
            || !settings.senders().orElse(List.of()).isEmpty(),
        "Druid's endpoints cannot listen on %s for anyone; set millrace.realtime.credentials-file, or millrace.realtime.senders",
        settings.host());
    reload();
  }

  /** Reads the logins again. There may be several, one to a line, while a password is changed. */
  void reload() {
    if (credentials.isEmpty()) {
      return;
    }
    try {
      List<String> lines =
          Files.readAllLines(credentials.get()).stream()
              .map(String::strip)
              .filter(line -> !line.isEmpty())
              .toList();
      checkArgument(
          !lines.isEmpty() && lines.stream().allMatch(line -> line.matches("[^:]+:.+")),
          "millrace.realtime.credentials-file must hold user:password");
      logins = lines;
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "millrace.realtime.credentials-file: " + Problems.describe(e));
    }
  }

  /** Passes a request on to the next handler, or answers it. */
  void admit(RoutingContext call) {
    HttpServerRequest request = call.request();
    String sender = StringUtils.substringBefore(request.remoteAddress().hostAddress(), "%");
    Optional<Refusal> found = refusal(InetAddresses.forString(sender), request::getHeader);
    if (found.isEmpty()) {
      call.next();
      return;
    }
    Refusal refusal = found.get();
    if (warnings.tryAcquire()) {
      LOG.warn("refusing a request from {}: {}", sender, refusal.reason);
    }
    if (refusal == Refusal.LOGIN) {
      call.response().putHeader("WWW-Authenticate", "Basic realm=\"millrace\"");
    }
    Replies.refuse(call, refusal.status, refusal.reason);
  }

  Optional<Refusal> refusal(InetAddress sender, UnaryOperator<@Nullable String> headers) {
    if (!senders.allow(sender)) {
      return Optional.of(Refusal.SENDER);
    }
    // A page can make a browser send here, but under its own Origin or Host.
    String host = Strings.nullToEmpty(headers.apply("Host"));
    if (headers.apply("Origin") != null
        || (credentials.isEmpty() && !Loopback.is(host) && !host.equalsIgnoreCase(ownHost))) {
      return Optional.of(Refusal.PAGE);
    }
    String offered = Authorization.basic(headers.apply("Authorization")).orElse("");
    return credentials.isEmpty()
            || logins.stream().anyMatch(login -> Authorization.matches(offered, login))
        ? Optional.empty()
        : Optional.of(Refusal.LOGIN);
  }
}
