package io.millrace.source;

import io.millrace.chunk.UnreachableException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * The body of a server's reply. Closing it hangs up, where a client would read the rest to keep the
 * connection.
 */
public final class Download extends ProxyInputStream {
  private final Closeable hangUp;

  public Download(InputStream body, Closeable hangUp) {
    super(body);
    this.hangUp = hangUp;
  }

  @Override
  protected void handleIOException(IOException failure) {
    throw new UnreachableException("the connection was lost: " + failure.getMessage());
  }

  @Override
  public void close() throws IOException {
    hangUp.close();
  }
}
