package io.millrace.spec;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import io.millrace.pipeline.Login;
import io.millrace.pipeline.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads the values by which a spec reaches beyond the fleet, and notes each as a {@link
 * RequiredAccess}.
 */
public final class ExternalResources {
  public static final String DYNAMIC = "druid.dynamic.config.provider";

  private ExternalResources() {}

  /** A file or folder to read. */
  public static Path file(SpecNode node) {
    return file(node, node.text());
  }

  public static Path file(SpecNode node, String name) {
    Path path = node.convert(() -> node.context().base.resolve(name).normalize());
    node.needs(RequiredAccess.Kind.FILE, path.toString());
    return path;
  }

  public static Path folderToWrite(SpecNode node) {
    Path path = node.convert(() -> node.context().base.resolve(node.text()).normalize());
    node.needs(RequiredAccess.Kind.OUTPUT, path.toString());
    return path;
  }

  /** Hosts with commas between them, and perhaps a path. */
  public static String zookeeper(SpecNode node) {
    for (String host :
        Splitter.on(',').trimResults().split(StringUtils.substringBefore(node.text(), "/"))) {
      node.needs(RequiredAccess.Kind.HOST, withPort(host, 2181));
    }
    return node.text();
  }

  /** A server written as {@code host} or {@code host:port}. Its name is not looked up. */
  public static HostAndPort host(SpecNode node, int usualPort) {
    HostAndPort server = node.parse(HostAndPort::fromString).withDefaultPort(usualPort);
    node.needs(RequiredAccess.Kind.HOST, server.toString());
    return server;
  }

  public static String withPort(String host, int usualPort) {
    return host.matches(".*:\\d+") ? host : host + ":" + usualPort;
  }

  public static URI http(SpecNode node) {
    return http(node, node.text());
  }

  public static URI http(SpecNode node, String address) {
    URI uri = uri(node, address);
    if (uri.getHost() == null
        || !Set.of("http", "https").contains(String.valueOf(uri.getScheme()))) {
      throw node.refusal("expected an http or https address");
    }
    host(node, uri, uri.getScheme().equals("http") ? 80 : 443);
    return uri;
  }

  public static void host(SpecNode node, URI uri, int usualPort) {
    node.needs(
        RequiredAccess.Kind.HOST,
        uri.getHost() + ":" + (uri.getPort() < 0 ? usualPort : uri.getPort()));
  }

  public static URI uri(SpecNode node, String address) {
    refuseHidden(node);
    try {
      return new URI(address.strip());
    } catch (URISyntaxException e) {
      throw node.refusal("is not an address: " + e.getReason());
    }
  }

  /**
   * The secret under a key, which is hidden wherever the spec is shown. One that its key does not
   * give away is stored as a password provider, so it stays hidden if its plugin is removed.
   */
  public static @Nullable Secret secret(SpecNode parent, String key) {
    Secret secret = provided(parent.get(key));
    if (secret instanceof Secret.Literal literal && !Redaction.hides(key)) {
      parent.object().putObject(key).put("type", "default").put("password", literal.reveal());
    }
    return secret;
  }

  /** Text, or one of Druid's password providers. It is shown unless its key is a secret's. */
  public static @Nullable Secret provided(SpecNode node) {
    if (!node.isObject()) {
      return node.isPresent() ? literal(node) : null;
    }
    SpecNode type = node.get("type");
    return switch (type.text("default")) {
      case "default" -> literal(node.require("password"));
      case "environment" -> variable(node.require("variable"));
      default -> throw type.refusal("unknown password provider; use default or environment");
    };
  }

  public static @Nullable Login login(SpecNode parent, String nameKey, String passwordKey) {
    Secret known = provided(parent.get(nameKey));
    Secret password = secret(parent, passwordKey);
    return known == null
        ? null
        : new Login(known, requireNonNullElse(password, new Secret.Literal("")));
  }

  /** An object's values, with those of its dynamic config provider. */
  public static Map<String, Secret> secrets(SpecNode map) {
    Map<String, Secret> values = new LinkedHashMap<>();
    for (String key : map.keys()) {
      Secret value = key.equals(DYNAMIC) ? null : provided(map.get(key));
      if (value != null) {
        values.put(key, value);
      }
    }
    SpecNode provider = map.get(DYNAMIC);
    provider.accept("type");
    provider
        .get("variables")
        .keys()
        .forEach(key -> values.put(key, variable(provider.get("variables").get(key))));
    provider
        .get("config")
        .keys()
        .forEach(key -> values.put(key, literal(provider.get("config").get(key))));
    return values;
  }

  public static void refuseHidden(SpecNode node) {
    if (node.json().asText().contains(Redaction.HIDDEN)) {
      throw node.refusal("was hidden when this spec was shown; write the secret again");
    }
  }

  private static Secret literal(SpecNode node) {
    refuseHidden(node);
    return new Secret.Literal(node.text());
  }

  private static Secret variable(SpecNode name) {
    name.needs(RequiredAccess.Kind.VARIABLE, name.text());
    return new Secret.Environment(name.text());
  }
}
