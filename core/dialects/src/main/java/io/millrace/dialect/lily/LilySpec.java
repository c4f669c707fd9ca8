package io.millrace.dialect.lily;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.millrace.pipeline.Spelling;
import io.millrace.spec.SpecException;
import java.io.IOException;
import java.io.StringReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Rewrites a Lily HBase indexer definition as a spec of the type {@code hbase}. Its addresses are
 * {@code <param>}s.
 */
public final class LilySpec {
  private static final String MORPHLINE_MAPPER = "MorphlineResultToSolrMapper";
  private static final ImmutableSet<String> ATTRIBUTES =
      ImmutableSet.of(
          "table",
          "mapping-type",
          "read-row",
          "mapper",
          "unique-key-field",
          "unique-key-formatter",
          "row-field",
          "column-family-field",
          "table-name-field");

  /** Lily's ways of going on after a failure, which Millrace always does. */
  private static final ImmutableSet<String> IDLE_PARAMS =
      ImmutableSet.of(
          "isProductionMode",
          "isIgnoringRecoverableExceptions",
          "recoverableExceptionClasses",
          "isSafeMode",
          "solr.mode");

  private final Element indexer;
  private final Map<String, String> params = new LinkedHashMap<>();
  private final ObjectNode root = JsonNodeFactory.instance.objectNode().put("type", "hbase");

  private LilySpec(Element indexer) {
    this.indexer = indexer;
    children("param")
        .forEach(param -> params.put(required(param, "name"), param.getAttribute("value")));
  }

  public static boolean isOne(String text) {
    return CharMatcher.whitespace()
        .or(CharMatcher.is('\uFEFF'))
        .trimLeadingFrom(text)
        .startsWith("<");
  }

  /** The spec that a definition comes to, with more parameters. Throws {@link SpecException}. */
  public static JsonNode convert(String xml, Map<String, String> moreParams) {
    LilySpec lily = new LilySpec(parse(xml));
    lily.params.putAll(moreParams);
    return lily.spec();
  }

  private JsonNode spec() {
    NamedNodeMap attributes = indexer.getAttributes();
    for (int i = 0; i < attributes.getLength(); i++) {
      String name = attributes.item(i).getNodeName();
      if (!ATTRIBUTES.contains(name) && !name.startsWith("xml") && !name.contains(":")) {
        throw unknown("<indexer>", "attribute", name, ATTRIBUTES);
      }
    }
    if (!children("extract").isEmpty()) {
      throw new SpecException(
          "<extract>", "is not supported, since it needs Tika; read the cell with a morphline");
    }
    String table = required(indexer, "table");
    ObjectNode spec = root.putObject("spec");
    ObjectNode schema =
        spec.putObject("dataSchema")
            .put(
                "dataSource",
                requireNonNullElse(params.remove("name"), table.replaceAll("[/\\\\]", "_")));
    ObjectNode io = spec.putObject("ioConfig");
    ObjectNode source =
        io.putObject("inputSource")
            .put("type", "hbase")
            .put("table", table)
            .put("zookeeper", params.remove("hbase.zookeeper.quorum"))
            .put("znode", params.remove("zookeeper.znode.parent"));
    format(io.putObject("inputFormat"), source);
    if (params.containsKey("morphlineFile")
        || indexer.getAttribute("mapper").endsWith(MORPHLINE_MAPPER)) {
      morphline(schema.putObject("transformSpec").putObject("morphline"));
    }
    if (!params.containsKey("solr.zk") && !params.containsKey("solr.url")) {
      throw new SpecException(
          "<indexer>",
          "it names no Solr; give the parameters solr.zk and solr.collection, or solr.url, with --param or as <param>");
    }
    io.putObject("sink")
        .put("type", "solr")
        .put("zkHost", params.remove("solr.zk"))
        .put("solrUrl", params.remove("solr.url"))
        .put("collection", params.remove("solr.collection"));
    for (String name : Sets.difference(params.keySet(), IDLE_PARAMS)) {
      throw unknown(
          "<param>",
          "parameter",
          name,
          Set.of(
              "name",
              "morphlineFile",
              "morphlineId",
              "solr.zk",
              "solr.url",
              "solr.collection",
              "hbase.zookeeper.quorum",
              "zookeeper.znode.parent"));
    }
    return root;
  }

  private void format(ObjectNode format, ObjectNode source) {
    choice("read-row", "dynamic", "never");
    choice("mapper", "DefaultResultToSolrMapper", MORPHLINE_MAPPER);
    format
        .put("type", "hbase")
        .put("eventPer", choice("mapping-type", "row", "column").equals("row") ? "row" : "cell")
        .put(
            "keyFormat",
            choice("unique-key-formatter", "StringUniqueKeyFormatter", "HexUniqueKeyFormatter")
                    .startsWith("Hex")
                ? "hex"
                : "string");
    format
        .put("keyField", optional(indexer, "unique-key-field"))
        .put("rowField", optional(indexer, "row-field"))
        .put("familyField", optional(indexer, "column-family-field"))
        .put("tableField", optional(indexer, "table-name-field"));
    for (Element field : children("field")) {
      format
          .withArrayProperty("fields")
          .addObject()
          .put("name", required(field, "name"))
          .put("column", required(field, "value"))
          .put("source", optional(field, "source"))
          .put("type", optional(field, "type"));
      source.withArrayProperty("columns").add(field.getAttribute("value"));
    }
  }

  private void morphline(ObjectNode morphline) {
    String file = params.remove("morphlineFile");
    if (file == null) {
      throw new SpecException("<indexer>", "its mapper needs the parameter morphlineFile");
    }
    morphline.put("file", file).put("id", params.remove("morphlineId"));
    Map.of("morphlineVariable.", "variables", "morphlineField.", "fields")
        .forEach(
            (prefix, key) -> {
              for (String name :
                  List.copyOf(Sets.filter(params.keySet(), each -> each.startsWith(prefix)))) {
                morphline
                    .withObjectProperty(key)
                    .put(name.substring(prefix.length()), params.remove(name));
              }
            });
  }

  /** The first is the default. A class is known by its simple name. */
  private String choice(String attribute, String... known) {
    String written = indexer.getAttribute(attribute);
    return Stream.of(known)
        .filter(
            each ->
                written.isEmpty()
                    || Ascii.equalsIgnoreCase(
                        each, written.substring(written.lastIndexOf('.') + 1)))
        .findFirst()
        .orElseThrow(
            () ->
                new SpecException(
                    "<indexer " + attribute + ">",
                    "\"" + written + "\" is not supported; use " + String.join(" or ", known)));
  }

  private List<Element> children(String name) {
    NodeList nodes = indexer.getChildNodes();
    return IntStream.range(0, nodes.getLength())
        .mapToObj(nodes::item)
        .filter(node -> node.getNodeType() == Node.ELEMENT_NODE && node.getNodeName().equals(name))
        .map(Element.class::cast)
        .toList();
  }

  private static @Nullable String optional(Element element, String attribute) {
    return Strings.emptyToNull(element.getAttribute(attribute));
  }

  private static String required(Element element, String attribute) {
    if (element.getAttribute(attribute).isEmpty()) {
      throw new SpecException("<" + element.getTagName() + ">", "needs the attribute " + attribute);
    }
    return element.getAttribute(attribute);
  }

  private static SpecException unknown(String where, String kind, String name, Set<String> known) {
    return new SpecException(
        where, "unknown %s \"%s\"%s".formatted(kind, name, Spelling.hint(name, known)));
  }

  private static Element parse(String xml) {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      DocumentBuilder parser = factory.newDocumentBuilder();
      parser.setErrorHandler(new DefaultHandler());
      Element root =
          parser
              .parse(new InputSource(new StringReader(xml.substring(xml.indexOf('<')))))
              .getDocumentElement();
      if (!root.getTagName().equals("indexer")) {
        throw new SpecException(
            "<" + root.getTagName() + ">", "a Lily definition starts with <indexer>");
      }
      return root;
    } catch (SAXException | IOException | ParserConfigurationException e) {
      throw new SpecException(
          e instanceof SAXParseException at ? "line " + at.getLineNumber() : "$",
          "not XML: " + e.getMessage());
    }
  }
}
