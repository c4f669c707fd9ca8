package io.millrace.realtime.http;

import static com.google.common.base.Preconditions.checkArgument;

import io.millrace.fleet.settings.RealtimeSettings;
import io.millrace.fleet.stage.Problems;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.SSLOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletionException;

/**
 * A server of the replica's own, apart from the port of its probes and metrics. It lets anyone in:
 * each route checks its callers. Routes run on one event loop, which they must never block.
 */
public final class RealtimeHttp implements AutoCloseable {
  /** Longer than Druid's long polls and its queries' usual time-out. */
  private static final int IDLE_SECONDS = 900;

  private final RealtimeSettings.Tls tls;
  private final Vertx vertx;
  private final Router router;
  private final HttpServer server;
  private final URI url;

  /** Listens at once. Throws {@link IllegalArgumentException} if the settings do not allow it. */
  public RealtimeHttp(RealtimeSettings settings) {
    tls = settings.tls();
    InetAddress address = resolve(settings.host());
    checkArgument(
        !address.isAnyLocalAddress() || settings.advertisedHost().isPresent(),
        "the realtime service listens on %s, so set millrace.realtime.advertised-host to the address by which others reach it",
        settings.host());
    FileSystemOptions noCache =
        new FileSystemOptions().setClassPathResolvingEnabled(false).setFileCachingEnabled(false);
    vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setUseDaemonThread(true)
                .setFileSystemOptions(noCache));
    router = Router.router(vertx);
    try {
      server = listen(new InetSocketAddress(address, settings.port()));
      url = urlOf(settings.advertisedHost().orElse(settings.host()), server.actualPort());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Routes may be added at any time. */
  public Router router() {
    return router;
  }

  /** Where others reach it. */
  public URI url() {
    return url;
  }

  /** Takes up a renewed certificate, if there is one. */
  public void reloadCertificate() {
    keys()
        .ifPresent(
            keys -> await(server.updateSSLOptions(new SSLOptions().setKeyCertOptions(keys))));
  }

  @Override
  public void close() {
    await(vertx.close());
  }

  private HttpServer listen(InetSocketAddress address) {
    HttpServerOptions options =
        new HttpServerOptions()
            .setIdleTimeout(IDLE_SECONDS)
            .setHttp2ClearTextEnabled(false)
            .setHandle100ContinueAutomatically(true);
    keys().ifPresent(keys -> options.setSsl(true).setKeyCertOptions(keys));
    try {
      return await(
          vertx
              .createHttpServer(options)
              .requestHandler(router)
              .listen(SocketAddress.inetSocketAddress(address)));
    } catch (CompletionException e) {
      throw new IllegalArgumentException(
          "the realtime service cannot listen on %s:%d: %s"
              .formatted(address.getHostString(), address.getPort(), Problems.describe(e)),
          e);
    }
  }

  private URI urlOf(String host, int port) {
    try {
      return new URI(
          tls.keyFile().isPresent() ? "https" : "http", null, host, port, null, null, null);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(
          "millrace.realtime.advertised-host: %s is not a host's name or address".formatted(host));
    }
  }

  private Optional<PemKeyCertOptions> keys() {
    checkArgument(
        tls.certificateFile().isPresent() == tls.keyFile().isPresent(),
        "millrace.realtime.tls needs both a certificate-file and a key-file");
    return tls.certificateFile().map(certificate -> read(certificate, tls.keyFile().orElseThrow()));
  }

  private PemKeyCertOptions read(Path certificate, Path key) {
    try {
      PemKeyCertOptions keys =
          new PemKeyCertOptions()
              .setCertValue(Buffer.buffer(Files.readAllBytes(certificate)))
              .setKeyValue(Buffer.buffer(Files.readAllBytes(key)));
      keys.loadKeyStore(vertx);
      return keys;
    } catch (Exception e) {
      throw new IllegalArgumentException(
          "millrace.realtime.tls needs a certificate and its key, in PEM: " + Problems.describe(e));
    }
  }

  private static InetAddress resolve(String host) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "millrace.realtime.host: %s is not known".formatted(host), e);
    }
  }

  private static <T> T await(Future<T> result) {
    return result.toCompletionStage().toCompletableFuture().join();
  }
}
