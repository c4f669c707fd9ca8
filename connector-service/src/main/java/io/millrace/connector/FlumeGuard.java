package io.millrace.connector;

import com.google.common.util.concurrent.RateLimiter;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.settings.Loopback;
import io.millrace.fleet.settings.Senders;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides who may send to Flume's ports, since Avro's RPC has no login. */
public final class FlumeGuard {
  private static final Logger LOG = LoggerFactory.getLogger(FlumeGuard.class);

  private final Senders senders;
  private final FleetSettings.FlumeTls tls;
  private final RateLimiter warnings = RateLimiter.create(0.1);

  /** Throws {@link IllegalArgumentException} if the settings are wrong, or would let anyone in. */
  public FlumeGuard(String host, List<String> senders, FleetSettings.FlumeTls tls) {
    this.senders = new Senders("millrace.flume-senders", senders);
    this.tls = tls;
    if (!Loopback.is(host) && senders.isEmpty() && tls.clientCaFile().isEmpty()) {
      throw new IllegalArgumentException(
          "Flume's port cannot listen on %s for anyone; set millrace.flume-senders, or millrace.flume-tls.client-ca-file"
              .formatted(host));
    }
    if (hasTls()) {
      var unused = context();
    }
  }

  /** Prepares a new connection, or closes it before anything is read. */
  void admit(SocketChannel channel) {
    InetAddress sender = channel.remoteAddress().getAddress();
    if (!allows(sender)) {
      if (warnings.tryAcquire()) {
        LOG.warn("refusing {}: it is not among millrace.flume-senders", sender.getHostAddress());
      }
      var unused = channel.close();
    } else if (hasTls()) {
      channel.pipeline().addFirst(context().newHandler(channel.alloc()));
    }
  }

  public boolean allows(InetAddress sender) {
    return senders.allow(sender);
  }

  private boolean hasTls() {
    return tls.certificateFile().or(tls::keyFile).or(tls::clientCaFile).isPresent();
  }

  /** The files are read for each connection, so that a renewed certificate needs no restart. */
  private SslContext context() {
    if (tls.certificateFile().isEmpty() || tls.keyFile().isEmpty()) {
      throw new IllegalArgumentException(
          "millrace.flume-tls needs both a certificate-file and a key-file");
    }
    SslContextBuilder builder =
        SslContextBuilder.forServer(
            tls.certificateFile().get().toFile(), tls.keyFile().get().toFile());
    tls.clientCaFile()
        .map(Path::toFile)
        .ifPresent(authorities -> builder.trustManager(authorities).clientAuth(ClientAuth.REQUIRE));
    try {
      return builder.build();
    } catch (SSLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
