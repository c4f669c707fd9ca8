package io.millrace.system.connectors;

import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.commons.io.IOUtils;
import org.slf4j.LoggerFactory;

/**
 * Stands between a client and a server of the test's, and can hold back or cut what the server
 * sends.
 */
final class Tap implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicLong allowance = new AtomicLong(Long.MAX_VALUE);

  private volatile boolean deaf;

  private interface Work {
    void run() throws IOException;
  }

  Tap(int serverPort) throws IOException {
    background(
        () -> {
          while (true) {
            Socket client = listener.accept();
            background(() -> join(client, serverPort));
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Passes on this much more, and then stalls. */
  void allow(long bytes) {
    allowance.set(bytes);
  }

  /** Loses all that the clients send from now on. */
  void deafen() {
    deaf = true;
  }

  void awaitStall() {
    Checkout.eventually("the download to stall").until(() -> allowance.get() <= 0);
  }

  /** Drops every connection, and lets new ones run freely. */
  void cut() {
    sockets.forEach(IOUtils::closeQuietly);
    deaf = false;
    allow(Long.MAX_VALUE);
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }

  private void join(Socket client, int serverPort) throws IOException {
    try (client;
        Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
      sockets.addAll(List.of(client, server));
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      background(
          () -> {
            try (server) {
              byte[] request = new byte[8 << 10];
              for (int count = 0; count >= 0; count = client.getInputStream().read(request)) {
                server.getOutputStream().write(request, 0, deaf ? 0 : count);
              }
            }
          });
      byte[] buffer = new byte[64 << 10];
      for (int count = 0; count >= 0; count = server.getInputStream().read(buffer)) {
        client.getOutputStream().write(buffer, 0, count);
        allowance.addAndGet(-count);
        while (allowance.get() <= 0) {
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
        }
      }
    }
  }

  private static void background(Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (IOException e) {
                LoggerFactory.getLogger(Tap.class).debug("one side has hung up", e);
              }
            });
    thread.setDaemon(true);
    thread.start();
  }
}
