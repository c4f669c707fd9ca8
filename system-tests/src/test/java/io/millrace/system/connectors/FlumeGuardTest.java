package io.millrace.system.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.InetAddresses;
import io.millrace.connector.ConnectorService;
import io.millrace.connector.FlumeFeed;
import io.millrace.connector.FlumeGuard;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.system.fixtures.Certificates;
import io.millrace.system.fixtures.Checkout;
import io.millrace.system.fixtures.Gauges;
import io.millrace.system.fixtures.InProcessFleet;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.avro.ipc.netty.NettyTransceiver;
import org.apache.avro.ipc.specific.SpecificRequestor;
import org.apache.flume.source.avro.AvroFlumeEvent;
import org.apache.flume.source.avro.AvroSourceProtocol;
import org.apache.flume.source.avro.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who may send to Flume's port. A guard opens no socket, so it can be asked about any address. */
class FlumeGuardTest {
  private static final Tls PLAIN = new Tls(Optional.empty(), Optional.empty(), Optional.empty());

  @TempDir private Path folder;
  private final int port = Checkout.freePort();

  private record Tls(
      Optional<Path> certificateFile, Optional<Path> keyFile, Optional<Path> clientCaFile)
      implements FleetSettings.FlumeTls {}

  @Test
  void beyondLoopbackItNeedsSendersOrClientCertificates() throws Exception {
    Certificates own = Certificates.make(folder, "localhost");
    Optional<Path> certificate = Optional.of(own.certificate());
    Optional<Path> key = Optional.of(own.key());
    for (Tls tls : List.of(PLAIN, new Tls(certificate, key, Optional.empty()))) {
      assertThatThrownBy(() -> new FlumeGuard("0.0.0.0", List.of(), tls))
          .hasMessageContaining("cannot listen on 0.0.0.0 for anyone");
    }
    assertThatThrownBy(
            () ->
                new FlumeGuard(
                    "0.0.0.0", List.of(), new Tls(certificate, Optional.empty(), certificate)))
        .hasMessageContaining("needs both");
    assertThat(
            new FlumeGuard("0.0.0.0", List.of(), new Tls(certificate, key, certificate))
                .allows(InetAddresses.forString("10.0.0.1")))
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "10.2.0.7,10.2.0.7,true",
    "10.2.0.7,10.2.0.6,false",
    "10.2.0.0/15,10.3.255.1,true",
    "10.2.0.0/15,10.4.0.0,false",
    "fd00::/8,fd12::1,true",
    "fd00::/8,ff00::1,false",
    "::/0,10.2.0.7,false"
  })
  void aSenderMustBeInANetwork(String network, String sender, boolean allowed) {
    assertThat(
            new FlumeGuard("0.0.0.0", List.of(network), PLAIN)
                .allows(InetAddresses.forString(sender)))
        .isEqualTo(allowed);
  }

  @ParameterizedTest
  @ValueSource(strings = {"agent", "10.2.0.0/33", "10.2.0.0/", "*"})
  void anythingElseInTheListIsRefused(String entry) {
    assertThatThrownBy(() -> new FlumeGuard("127.0.0.1", List.of(entry), PLAIN))
        .hasMessageContaining("is not an address");
  }

  @Test
  void onlyAListedSenderWithATrustedCertificateIsHeard() throws Exception {
    FlumeFeed.trustProtocol();
    Certificates server = Certificates.make(folder, "localhost");
    Certificates agent = Certificates.make(folder, "agent");
    Certificates stranger = Certificates.make(folder, "stranger");
    try (InProcessFleet fleet =
        new InProcessFleet(
            folder,
            Map.of(
                "flume-senders", "127.0.0.1",
                "flume-tls.certificate-file", server.certificate().toString(),
                "flume-tls.key-file", server.key().toString(),
                "flume-tls.client-ca-file", agent.certificate().toString()))) {
      fleet.startAll();
      fleet.submitStream(Gauges.spec("flume", "weir", false, "'port':" + port, ""));
      Consumer<SocketChannel> trusted = tls(client(server, agent));
      Checkout.eventually("the port").until(() -> send(0, trusted) == Status.OK);

      for (Consumer<SocketChannel> other :
          List.<Consumer<SocketChannel>>of(
              plain -> {}, tls(trusting(server)), tls(client(server, stranger)))) {
        assertThatThrownBy(() -> send(7, other));
      }
      assertThat(send(1, trusted)).isEqualTo(Status.OK);
      fleet.awaitPublished("weir", 2);
      fleet.published("weir").assertHolds(LongStream.range(0, 2));

      fleet.set("flume-senders", "127.0.0.2/31");
      fleet.restart(new ConnectorService());
      Checkout.eventually("the port to hang up").until(this::hangsUp);
      assertThatThrownBy(() -> send(7, trusted));
    }
  }

  private boolean hangsUp() throws IOException {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket.setSoTimeout(5_000);
      return socket.getInputStream().read() < 0;
    }
  }

  private Status send(long id, Consumer<SocketChannel> setup) throws IOException {
    ByteBuffer body = ByteBuffer.wrap(Gauges.events(id, id + 1).get(0).getBytes(UTF_8));
    try (NettyTransceiver connection =
        new NettyTransceiver(new InetSocketAddress("127.0.0.1", port), setup)) {
      return SpecificRequestor.getClient(AvroSourceProtocol.class, connection)
          .append(new AvroFlumeEvent(Map.of(), body));
    }
  }

  private static SslContextBuilder trusting(Certificates server) {
    return SslContextBuilder.forClient().trustManager(server.certificate().toFile());
  }

  private static SslContextBuilder client(Certificates server, Certificates own) {
    return trusting(server).keyManager(own.certificate().toFile(), own.key().toFile());
  }

  private static Consumer<SocketChannel> tls(SslContextBuilder builder) throws IOException {
    SslContext context = builder.build();
    return channel -> channel.pipeline().addFirst(context.newHandler(channel.alloc()));
  }
}
