package io.millrace.storage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Deep storage in a folder. Like Druid's own local storage, it does not compress segments again.
 */
public record LocalStorage(Path root) implements DeepStorage {
  private static final int BUFFER_BYTES = 64 << 10;

  public LocalStorage {
    root = root.toAbsolutePath().normalize();
  }

  @Override
  public <T> T write(String path, Content<T> content) throws IOException {
    Path target = resolve(path);
    Path folder = requireNonNull(target.getParent());
    boolean first = Files.notExists(root);
    Files.createDirectories(folder);
    Path partial = folder.resolve("." + UUID.randomUUID() + ".partial");
    try (FileChannel file =
        FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES);
      T result = content.writeTo(out);
      out.flush();
      file.force(true);
      Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
      syncFolders(folder, first ? requireNonNullElse(root.getParent(), root) : root);
      return result;
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(partial);
      removeIfEmpty(folder);
      throw e;
    }
  }

  @Override
  public InputStream open(String path) throws IOException {
    return Files.newInputStream(resolve(path));
  }

  @Override
  public List<String> list(String folder) throws IOException {
    try (Stream<Path> files = Files.list(resolve(folder))) {
      return files.map(file -> file.getFileName().toString()).toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (NotDirectoryException e) {
      Path file = resolve(folder);
      while (!Files.exists(file)) {
        file = requireNonNull(file.getParent());
      }
      throw new IOException(file + " is in the way, where a folder should be");
    }
  }

  @Override
  public List<Entry> walk(String folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    Files.walkFileTree(
        resolve(folder),
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            entries.add(
                new Entry(
                    root.relativize(file).toString(), attributes.lastModifiedTime().toInstant()));
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            return failure instanceof NoSuchFileException
                ? FileVisitResult.CONTINUE
                : super.visitFileFailed(file, failure);
          }
        });
    return entries;
  }

  @Override
  public List<String> folders() throws IOException {
    return list("").stream().filter(name -> Files.isDirectory(root.resolve(name))).toList();
  }

  @Override
  public ObjectNode loadSpec(String path) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("type", "local")
        .put("path", resolve(path).toString());
  }

  @Override
  public String location(String path) {
    return resolve(path).toString();
  }

  @Override
  public void delete(String path) throws IOException {
    Path file = resolve(path);
    Files.deleteIfExists(file);
    Path folder = requireNonNull(file.getParent());
    removeIfEmpty(folder);
    // An interval's folder goes with its last segment. An upload that loses this race is tried
    // again.
    if (root.relativize(folder).getNameCount() > 2) {
      removeIfEmpty(requireNonNull(folder.getParent()));
    }
  }

  @Override
  public int zipLevel() {
    return 0;
  }

  private Path resolve(String path) {
    Path resolved = root.resolve(path).normalize();
    if (!resolved.startsWith(root)) {
      throw new IllegalArgumentException(path + " is outside deep storage");
    }
    return resolved;
  }

  /** A new name is durable only once the folders that lead to it are. */
  private static void syncFolders(Path deepest, Path top) throws IOException {
    for (Path folder = deepest;
        folder != null && folder.startsWith(top);
        folder = folder.getParent()) {
      try (FileChannel channel = FileChannel.open(folder)) {
        channel.force(true);
      }
    }
  }

  private static void removeIfEmpty(Path folder) {
    // Unlike Files.delete, this leaves a folder that has files without a word.
    boolean unused = folder.toFile().delete();
  }
}
