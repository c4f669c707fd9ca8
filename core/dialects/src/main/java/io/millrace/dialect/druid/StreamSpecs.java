package io.millrace.dialect.druid;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.net.UrlEscapers;
import io.millrace.druid.time.Times;
import io.millrace.pipeline.Login;
import io.millrace.pipeline.Secret;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads the {@code ioConfig} of the streams that are made of messages. */
final class StreamSpecs {
  private static final Pattern TOPIC_NAME = Pattern.compile("[a-zA-Z0-9._-]{1,249}");

  /** The consumer properties that reach a cluster. None of them loads a class. */
  private static final Pattern CLIENT_PROPERTY =
      Pattern.compile(
          "security\\.protocol|isolation\\.level|client\\.(id|rack|dns\\.lookup)|sasl\\.(mechanism|jaas\\.config|kerberos\\.service\\.name)"
              + "|ssl\\.((key|trust)store\\.[a-z.]+|key\\.password|protocol|enabled\\.protocols|cipher\\.suites|endpoint\\.identification\\.algorithm)");

  private StreamSpecs() {}

  static Source kafka(SpecNode io) {
    SpecNode listed = io.get("consumerProperties");
    Map<String, Secret> properties = new TreeMap<>();
    for (String key : listed.keys()) {
      if (!key.equals("bootstrap.servers")
          && !key.equals(ExternalResources.DYNAMIC)
          && !CLIENT_PROPERTY.matcher(key).matches()) {
        // It is of no use, and may be a secret.
        listed.take(key).warn("has no effect: only the properties that reach a cluster are used");
      }
    }
    ExternalResources.secrets(listed)
        .forEach(
            (key, value) -> {
              if (key.endsWith(".location") && value instanceof Secret.Literal file) {
                properties.put(
                    key,
                    new Secret.Literal(
                        ExternalResources.file(listed.get(key), file.reveal()).toString()));
              } else if (CLIENT_PROPERTY.matcher(key).matches() && !key.endsWith(".location")) {
                properties.put(key, value);
              } else if (!key.equals("bootstrap.servers") || !listed.get(key).isPresent()) {
                listed.get(ExternalResources.DYNAMIC).warn(key + " has no effect here");
              }
            });
    SpecNode servers = listed.get("bootstrap.servers");
    Splitter.on(',')
        .trimResults()
        .omitEmptyStrings()
        .split(servers.text(""))
        .forEach(
            server -> servers.needs(RequiredAccess.Kind.HOST, server.replaceFirst("^\\w+://", "")));
    SpecNode pattern = io.get("topicPattern");
    SpecNode topics = pattern.isPresent() ? pattern : io.require("topic");
    if (pattern.isPresent()) {
      var unused = pattern.parse(Pattern::compile);
    } else if (!TOPIC_NAME.matcher(topics.text()).matches()) {
      throw topics.refusal("\"" + topics.text() + "\" is not a valid name for a Kafka topic");
    }
    return new Source.Kafka(
        topics.text(),
        pattern.isPresent(),
        servers.text(""),
        properties,
        io.get("useEarliestOffset").flag(false));
  }

  static Source push(SpecNode io) {
    return new Source.Push(
        io.get("serviceName").parseIfPresent(Function.identity()),
        idWindow(io, Duration.ofDays(1)));
  }

  static Source flume(SpecNode io) {
    SpecNode port = io.require("port");
    port.needs(RequiredAccess.Kind.PORT, port.text());
    return new Source.Flume(
        (int) port.number(0, 1, 65_535),
        io.get("idHeader").parseIfPresent(Function.identity()),
        idWindow(io, Duration.ofHours(1)));
  }

  static Source rabbit(SpecNode io) {
    SpecNode connection = io.get("connection");
    SpecNode config = io.require("config");
    for (String key : List.of("exclusive", "autoDelete")) {
      if (config.get(key).flag(false)) {
        config
            .get(key)
            .warn("has no effect: a queue that ends with a connection would lose messages");
      }
    }
    // It connects again for as long as it takes.
    config.accept("maxRetries", "retryIntervalSeconds", "maxDurationSeconds");
    connection.accept(
        "requestedChannelMax",
        "requestedFrameMax",
        "requestedHeartbeat",
        "connectionTimeout",
        "clientProperties");
    Secret password = ExternalResources.secret(connection, "password");
    Secret user =
        requireNonNullElse(
            ExternalResources.provided(connection.get("username")), new Secret.Literal("guest"));
    boolean hasLogin = password != null || connection.get("username").isPresent();
    return new Source.Rabbit(
        new Secret.Literal(rabbitAddress(connection)),
        hasLogin
            ? new Login(user, requireNonNullElse(password, new Secret.Literal("guest")))
            : null,
        config.require("queue").text(),
        config.get("durable").flag(true),
        Strings.emptyToNull(config.get("exchange").text("")),
        config.get("routingKey").text(""),
        (int) config.setting("prefetch").number(500, 1, 65_535),
        idWindow(io, Duration.ofHours(1)));
  }

  /** As in Druid, {@code uri} goes before the other keys. */
  private static String rabbitAddress(SpecNode connection) {
    String parts =
        "amqp://%s:%d/%s"
            .formatted(
                connection.get("host").text("localhost"),
                connection.get("port").number(5672, 1, 65_535),
                UrlEscapers.urlPathSegmentEscaper()
                    .escape(connection.get("virtualHost").text("/")));
    SpecNode written = connection.get("uri");
    SpecNode blamed = written.isPresent() ? written : connection.get("host");
    URI uri = ExternalResources.uri(blamed, written.text(parts));
    if (uri.getHost() == null
        || !Set.of("amqp", "amqps").contains(String.valueOf(uri.getScheme()))) {
      throw blamed.refusal("expected an address such as amqp://host:5672/vhost");
    }
    ExternalResources.host(blamed, uri, uri.getScheme().equals("amqp") ? 5672 : 5671);
    return uri.toString();
  }

  private static Duration idWindow(SpecNode io, Duration usual) {
    return requireNonNullElse(io.setting("idWindow").parseIfPresent(Times::period), usual);
  }
}
