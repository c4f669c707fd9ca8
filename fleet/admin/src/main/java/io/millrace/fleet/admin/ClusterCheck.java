package io.millrace.fleet.admin;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import io.millrace.fleet.access.Access;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.pipeline.Secret;
import io.millrace.pipeline.Source;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a spec's {@code bootstrap.servers} means the fleet's own cluster. It connects to
 * them only if their addresses do not say, and the sender may reach them.
 */
public record ClusterCheck(FleetSettings settings, Broker broker, Topics topics) {
  private static final String PROPERTIES = "ioConfig.consumerProperties";

  /** Other login modules read files, or look names up in directories. */
  private static final Pattern PASSWORD_LOGIN =
      Pattern.compile(
          "\\s*org\\.apache\\.kafka\\.common\\.security\\.(plain\\.Plain|scram\\.Scram)LoginModule\\s+required"
              + "(\\s+\\w+\\s*=\\s*(\"[^\"\\\\\\r\\n]*+(\\\\.[^\"\\\\\\r\\n]*+)*+\"|'[^'\\\\\\r\\n]*+'|[\\w-]+))*+\\s*;\\s*");

  /**
   * Throws {@link SpecException} if the topics cannot be read, or the spec needs what is not
   * allowed.
   *
   * @param access null for the operator, who may reach anything
   */
  public boolean isElsewhere(
      Source.Kafka source, List<RequiredAccess> needs, @Nullable Access access) {
    if (!source.isPattern() && topics.isOwn(source.topics())) {
      // They hold every spec's secrets.
      throw new SpecException(
          "ioConfig.topic", source.topics() + " is one of the fleet's own topics");
    }
    if (access != null) {
      access.check(needs.stream().filter(need -> !need.path().contains(PROPERTIES)).toList());
    }
    if (isKnownAddress(source.servers())) {
      return false;
    }
    String advice =
        ". To read the fleet's own cluster, use "
            + settings.bootstrapServers()
            + ", leave the key out, or list the name in millrace.bootstrap-aliases";
    if (access != null) {
      if (needs.stream()
          .anyMatch(
              need ->
                  need.path().endsWith("bootstrap.servers") && !access.allowsHost(need.what()))) {
        throw new SpecException(
            PROPERTIES + ".bootstrap.servers",
            source.servers()
                + " is not the fleet's Kafka cluster, nor among the hosts that the API may reach (millrace.allowed-hosts)"
                + advice);
      }
      access.check(needs);
      requirePasswordLogin(source.properties().get("sasl.jaas.config"));
    }
    String own = broker.clusterId();
    try (Broker other = new Broker(source)) {
      return !other.clusterId().equals(own);
    } catch (KafkaException | IllegalArgumentException e) {
      String cause = e instanceof RetriableException ? "it does not answer" : Problems.describe(e);
      throw new SpecException(
          PROPERTIES, "cannot read from " + source.servers() + ": " + cause + advice);
    }
  }

  private static void requirePasswordLogin(@Nullable Secret jaas) {
    if (jaas instanceof Secret.Literal written
        && !PASSWORD_LOGIN.matcher(written.reveal()).matches()) {
      throw new SpecException(
          PROPERTIES + ".sasl.jaas.config",
          "over the API, it must be one PlainLoginModule or ScramLoginModule");
    }
  }

  private boolean isKnownAddress(String servers) {
    Set<String> own = new HashSet<>(addresses(settings.bootstrapServers()));
    settings.bootstrapAliases().ifPresent(own::addAll);
    Broker.await(broker.admin().describeCluster().nodes())
        .forEach(node -> own.add(node.host() + ":" + node.port()));
    return addresses(servers).stream()
        .allMatch(
            server ->
                own.contains(server)
                    || !Collections.disjoint(
                        resolve(server),
                        own.stream().flatMap(each -> resolve(each).stream()).toList()));
  }

  private static List<InetSocketAddress> resolve(String server) {
    try {
      HostAndPort parsed = HostAndPort.fromString(server.replaceFirst("^[\\w.%-]*://", ""));
      if (!parsed.hasPort()) {
        return List.of();
      }
      return Arrays.stream(InetAddress.getAllByName(parsed.getHost()))
          .map(address -> new InetSocketAddress(address, parsed.getPort()))
          .toList();
    } catch (UnknownHostException | IllegalArgumentException e) {
      return List.of();
    }
  }

  private static List<String> addresses(String servers) {
    return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(servers);
  }
}
