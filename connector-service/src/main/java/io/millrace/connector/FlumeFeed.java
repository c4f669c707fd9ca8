package io.millrace.connector;

import io.millrace.fleet.protocol.Delivery;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.stage.Problems;
import io.millrace.pipeline.Source;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.avro.ipc.HandshakeRequest;
import org.apache.avro.ipc.Server;
import org.apache.avro.ipc.netty.NettyServer;
import org.apache.avro.ipc.specific.SpecificResponder;
import org.apache.avro.specific.AvroGenerated;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.flume.source.avro.AvroFlumeEvent;
import org.apache.flume.source.avro.AvroSourceProtocol;
import org.apache.flume.source.avro.Status;

/**
 * Stands in for a Flume agent's Avro source. It answers a batch once that is in the datasource's
 * inbox.
 */
public record FlumeFeed(
    FleetSettings settings,
    Problems problems,
    Inboxes inboxes,
    StreamSpec stream,
    Source.Flume source)
    implements Feed, AvroSourceProtocol {
  private static final Set<String> PROTOCOL_PACKAGES =
      Set.of(HandshakeRequest.class.getPackageName(), AvroFlumeEvent.class.getPackageName());

  static {
    trustProtocol();
  }

  /** Avro makes no object of a class that it has not been told to trust. */
  public static void trustProtocol() {
    ClassSecurityValidator.setGlobal(
        ClassSecurityValidator.composite(
            ClassSecurityValidator.getGlobal(),
            type ->
                type.isAnnotationPresent(AvroGenerated.class)
                    && PROTOCOL_PACKAGES.contains(type.getPackageName())));
  }

  @Override
  public void run(Runnable working) throws IOException, InterruptedException {
    FlumeGuard guard =
        new FlumeGuard(
            settings.flumeHost(), settings.flumeSenders().orElse(List.of()), settings.flumeTls());
    InetSocketAddress address = new InetSocketAddress(settings.flumeHost(), source.port());
    // Netty would leave its threads behind if it could not listen.
    try {
      new ServerSocket(source.port(), 1, address.getAddress()).close();
    } catch (IOException e) {
      throw new IOException("cannot listen on port " + source.port() + ": " + e.getMessage());
    }
    Server server =
        new NettyServer(
            new SpecificResponder(AvroSourceProtocol.class, this), address, guard::admit);
    try {
      working.run();
      server.join();
    } finally {
      server.close();
    }
  }

  @Override
  public Status append(AvroFlumeEvent event) {
    return appendBatch(List.of(event));
  }

  /** On a failure the sender keeps the batch, and sends it again. */
  @Override
  public Status appendBatch(List<AvroFlumeEvent> events) {
    String subject = "Flume's port of " + stream.id().datasource();
    try {
      inboxes.store(stream, events.stream().map(this::delivery).toList());
      problems.clear(subject);
      return Status.OK;
    } catch (RuntimeException e) {
      problems.report(subject, "refusing a batch: " + Problems.describe(e));
      return Status.FAILED;
    }
  }

  private Delivery delivery(AvroFlumeEvent event) {
    Map<String, String> headers = new TreeMap<>();
    event.getHeaders().forEach((name, value) -> headers.put(name.toString(), value.toString()));
    byte[] body = new byte[event.getBody().remaining()];
    event.getBody().get(body);
    return new Delivery(
        source.idHeader() == null ? null : headers.get(source.idHeader()),
        null,
        body,
        headers,
        null);
  }
}
