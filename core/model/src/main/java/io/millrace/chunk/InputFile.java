package io.millrace.chunk;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Optional;

/** The content of a file, or of one in an archive, after decompression. It is read once. */
public interface InputFile {
  /** Its bytes from the start. They support {@link InputStream#mark}. */
  InputStream bytes();

  /** Its text as UTF-8. Throws {@link BadInputException} if it is of a kind that holds none. */
  InputStream text(Charset charset) throws IOException;

  /** Where it is stored on this machine, perhaps compressed, if it is. */
  Optional<Path> path();
}
