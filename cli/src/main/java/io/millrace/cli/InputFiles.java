package io.millrace.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;

/** The {@code FILE} arguments of a command, where a folder stands for the files under it. */
final class InputFiles {
  private InputFiles() {}

  static List<Path> of(List<Path> arguments) throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path argument : arguments) {
      files.addAll(
          Files.isDirectory(argument) ? visible(argument, under(argument)) : List.of(argument));
    }
    return files;
  }

  /** A spec's {@code inputSource}. For one folder, it also finds the files that come later. */
  static ObjectNode asSource(List<Path> arguments) throws IOException {
    Path first = arguments.get(0);
    if (arguments.size() > 1 || !Files.isDirectory(first)) {
      return listing(of(arguments));
    }
    List<Path> all = under(first);
    List<Path> files = visible(first, all);
    List<String> endings = files.stream().map(InputFiles::ending).distinct().toList();
    String ending = endings.size() == 1 ? endings.get(0) : "";
    // A filter cannot leave out hidden files.
    return all.stream().filter(file -> file.toString().endsWith(ending)).count() == files.size()
        ? local().put("baseDir", first.toString()).put("filter", "*" + ending)
        : listing(files);
  }

  private static ObjectNode listing(List<Path> files) {
    ObjectNode source = local();
    ArrayNode listed = source.putArray("files");
    files.forEach(file -> listed.add(file.toString()));
    return source;
  }

  private static ObjectNode local() {
    return JsonNodeFactory.instance.objectNode().put("type", "local");
  }

  private static String ending(Path file) {
    String extension = FilenameUtils.getExtension(file.toString());
    return extension.isEmpty() ? "" : "." + extension;
  }

  /** As in Hadoop, a name that starts with a dot or an underscore is not data. */
  private static List<Path> visible(Path folder, List<Path> all) {
    List<Path> files =
        all.stream()
            .filter(
                file ->
                    Streams.stream(folder.relativize(file))
                        .noneMatch(name -> name.toString().matches("[._].*")))
            .toList();
    if (files.isEmpty()) {
      throw new CommandException("the folder " + folder + " has no files to read");
    }
    return files;
  }

  private static List<Path> under(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }
}
