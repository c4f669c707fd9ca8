package io.millrace.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Longs;
import io.millrace.chunk.BadInputException;
import io.millrace.chunk.FileStore;
import io.millrace.chunk.StartOverException;
import io.millrace.chunk.UnreachableException;
import io.millrace.pipeline.Login;
import io.millrace.source.Download;
import io.millrace.spec.Redaction;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** Files behind HTTP addresses. */
final class HttpStore implements FileStore {
  private static final int MAX_REDIRECTS = 5;

  private final HttpSource source;
  private final Predicate<String> mayReach;
  private final CloseableHttpClient client =
      HttpClients.custom()
          .useSystemProperties()
          .setConnectionManager(
              PoolingHttpClientConnectionManagerBuilder.create()
                  .useSystemProperties()
                  .setDefaultConnectionConfig(
                      ConnectionConfig.custom()
                          .setConnectTimeout(Timeout.ofSeconds(10))
                          .setSocketTimeout(Timeout.ofSeconds(60))
                          .build())
                  .build())
          // Offsets count the bytes as they are stored, and a file's first bytes tell its
          // compression.
          .disableContentCompression()
          .disableRedirectHandling()
          .disableAutomaticRetries()
          .disableCookieManagement()
          .build();

  private record Reply(ClassicHttpResponse response, HttpGet request) implements Closeable {
    @Nullable String header(String name) {
      return Optional.ofNullable(response.getFirstHeader(name))
          .map(NameValuePair::getValue)
          .orElse(null);
    }

    int status() {
      return response.getCode();
    }

    /** The size of the whole file, or 0 if it is not told. */
    long fileBytes() {
      String range = header(HttpHeaders.CONTENT_RANGE);
      String size =
          range == null
              ? header(HttpHeaders.CONTENT_LENGTH)
              : StringUtils.substringAfter(range, "/");
      return requireNonNullElse(Longs.tryParse(Strings.nullToEmpty(size)), 0L);
    }

    /** A weak tag or a date can stay the same through a change. */
    @Nullable String version() {
      String tag = header(HttpHeaders.ETAG);
      return tag == null || tag.startsWith("W/") ? null : tag;
    }

    @Override
    public void close() {
      request.cancel();
      IOUtils.closeQuietly(response);
    }
  }

  HttpStore(HttpSource source, Predicate<String> mayReach) {
    this.source = source;
    this.mayReach = mayReach;
  }

  /**
   * It asks with GET for the first byte, since an address that is signed for GET is good for
   * nothing else.
   */
  @Override
  public List<Entry> list() {
    List<Entry> files = new ArrayList<>();
    for (URI uri : source.uris()) {
      String name = Redaction.of(uri.toString());
      try (Reply reply = get(uri, FileStore.range(0, 1))) {
        boolean seekable =
            reply.version() != null && reply.status() == HttpStatus.SC_PARTIAL_CONTENT;
        files.add(
            new Entry(
                name, reply.fileBytes(), new Remote(files.size(), reply.version(), seekable)));
      } catch (BadInputException e) {
        throw new BadInputException("cannot read " + name + ": " + e.getMessage());
      }
    }
    return files;
  }

  @Override
  public InputStream open(Entry file, long offset, long end) throws IOException {
    Remote listed = requireNonNull(file.remote());
    Reply reply = get(source.uris().get(listed.index()), FileStore.range(offset, end));
    if (reply.status() == HttpStatus.SC_REQUESTED_RANGE_NOT_SATISFIABLE
        || (listed.version() != null && !listed.version().equals(reply.version()))) {
      reply.close();
      throw new StartOverException("it has changed since it was listed");
    }
    InputStream body = new Download(reply.response.getEntity().getContent(), reply);
    if (reply.status() != HttpStatus.SC_PARTIAL_CONTENT) {
      IOUtils.skipFully(body, offset);
    }
    return body;
  }

  @Override
  public void close() throws IOException {
    client.close();
  }

  private Reply get(URI address, @Nullable String range) {
    URI uri = address;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      Reply reply = send(uri, range, origin(uri).equals(origin(address)));
      int status = reply.status();
      // An empty file has no first byte.
      if (status == HttpStatus.SC_OK
          || status == HttpStatus.SC_PARTIAL_CONTENT
          || status == HttpStatus.SC_REQUESTED_RANGE_NOT_SATISFIABLE) {
        return reply;
      }
      reply.close();
      String location = reply.header(HttpHeaders.LOCATION);
      if (status >= HttpStatus.SC_SERVER_ERROR || status == HttpStatus.SC_TOO_MANY_REQUESTS) {
        throw new UnreachableException("the server answered " + status);
      }

      if (status / 100 != 3 || location == null) {
        throw new BadInputException("the server answered " + status);
      }
      uri = follow(uri, location);
    }
    throw new BadInputException("it redirects more than " + MAX_REDIRECTS + " times");
  }

  private URI follow(URI from, String location) {
    URI to;
    try {
      to = from.resolve(location);
    } catch (IllegalArgumentException e) {
      throw new BadInputException("it redirects to what is not an address");
    }
    if (to.getHost() == null
        || (!origin(to).equals(origin(from)) && !mayReach.test(hostAndPort(to)))) {
      throw new BadInputException(
          "it redirects to "
              + hostAndPort(to)
              + ", which is not among the hosts that may be reached (millrace.allowed-hosts)");
    }
    return to;
  }

  /** Secrets go only to the server that the spec names. */
  private Reply send(URI uri, @Nullable String range, boolean withSecrets) {
    HttpGet request = new HttpGet(uri.toString().replaceFirst("(?<=://)[^/?]*@", ""));
    if (range != null) {
      request.setHeader(HttpHeaders.RANGE, range);
    }
    Login login = source.login();
    String userInfo =
        login == null ? uri.getUserInfo() : login.name().reveal() + ":" + login.password().reveal();
    if (withSecrets && userInfo != null) {
      request.setHeader(
          HttpHeaders.AUTHORIZATION,
          "Basic " + BaseEncoding.base64().encode(userInfo.getBytes(UTF_8)));
    }
    if (withSecrets) {
      source.headers().forEach((name, value) -> request.setHeader(name, value.reveal().strip()));
    }
    try {
      return new Reply(client.executeOpen(null, request, null), request);
    } catch (IOException e) {
      throw new UnreachableException("the server did not answer: " + e.getMessage());
    }
  }

  private static String origin(URI uri) {
    return uri.getScheme() + "://" + hostAndPort(uri);
  }

  private static String hostAndPort(URI uri) {
    int usual = "https".equals(uri.getScheme()) ? 443 : 80;
    return uri.getHost() + ":" + (uri.getPort() < 0 ? usual : uri.getPort());
  }
}
