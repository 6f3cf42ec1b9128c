// The console's editor, a bundle of its own.
import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
  closeBrackets,
  completionKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Compartment } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export interface Table {
  name: string;
  description: string;
  columns: { name: string; type: string; description: string | null }[];
}

/** What completion offers. */
export interface Names {
  tables: Table[];
  functions: { name: string; arguments: string }[];
}

interface Listeners {
  onRun(): void;
  onEdit(text: string): void;
}

export interface Editor {
  text(): string;
  replace(text: string): void;
  insert(text: string): void;
  /** Takes PostgreSQL's position, which counts characters from 1, and says where that is. */
  markError(position?: number): string | undefined;
}

declare global {
  interface Window {
    makeEditor(host: HTMLElement, text: string, names: Names, listeners: Listeners): Editor;
  }
}

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)", fontWeight: "600" },
  { tag: [tags.string, tags.number], color: "var(--good)" },
  { tag: tags.comment, color: "var(--faint)" },
]);

const look = EditorView.theme({
  "&": { maxHeight: "42vh", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { minHeight: "130px", caretColor: "var(--ink)" },
  ".cm-gutters": { background: "transparent", color: "var(--faint)", border: "none" },
  ".cm-tooltip": { background: "var(--paper)", border: "1px solid var(--line)" },
  ".cm-error": { textDecoration: "underline wavy var(--bad)", background: "var(--bad-wash)" },
});

/** CodeMirror offers columns only after a table's name and a dot. This offers those of every table named. */
function columnsOf(tables: Table[]) {
  return (context: CompletionContext): CompletionResult | null => {
    const word = context.matchBefore(/(?<![.\w])\w+/);
    const words = new Set(
      context.state.doc
        .toString()
        .toLowerCase()
        .split(/[^\w.]+/),
    );
    const columns = tables.filter(({ name }) => words.has(name)).flatMap((table) => table.columns);
    const options = [
      ...new Map(
        columns.map(({ name, type }) => [
          name,
          { label: name, detail: type, type: "property", boost: 1 },
        ]),
      ).values(),
    ];
    return word && { from: word.from, options };
  };
}

window.makeEditor = (host, text, { tables, functions }, { onRun, onEdit }) => {
  // In a shadow root its styles need no inline <style>, which the page's policy forbids.
  const root = host.attachShadow({ mode: "open" });
  const error = new Compartment();
  const schema = Object.fromEntries(
    tables.map((table) => [table.name, table.columns.map(({ name }) => name)]),
  );
  const submit = (): boolean => {
    onRun();
    return true;
  };
  const view = new EditorView({
    doc: text,
    root,
    parent: root,
    extensions: [
      keymap.of([
        { key: "Mod-Enter", run: submit },
        { key: "Tab", run: acceptCompletion },
        // Enter makes a new line, even while completions are on offer.
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      lineNumbers(),
      history(),
      closeBrackets(),
      autocompletion({ defaultKeymap: false }),
      sql({ dialect: PostgreSQL, schema }),
      PostgreSQL.language.data.of({ autocomplete: columnsOf(tables) }),
      PostgreSQL.language.data.of({
        autocomplete: functions.map(({ name, arguments: detail }) => ({
          label: name,
          detail: `(${detail})`,
          type: "function",
        })),
      }),
      EditorView.updateListener.of(
        ({ docChanged, state }) => docChanged && onEdit(state.doc.toString()),
      ),
      syntaxHighlighting(colours),
      look,
      EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      error.of([]),
    ],
  });
  return {
    text: () => view.state.doc.toString(),
    replace: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    insert(words) {
      view.dispatch(view.state.replaceSelection(words));
      view.focus();
    },
    markError(position) {
      const { doc } = view.state;
      if (position === undefined || doc.length === 0) {
        view.dispatch({ effects: error.reconfigure([]) });
        return undefined;
      }
      const from = Math.min(
        doc.length - 1,
        [...doc.toString()].slice(0, position - 1).join("").length,
      );
      const mark = Decoration.set(
        Decoration.mark({ class: "cm-error" }).range(
          from,
          Math.max(from + 1, view.state.wordAt(from)?.to ?? 0),
        ),
      );
      const whileUnchanged = EditorView.decorations.of((now) =>
        now.state.doc === doc ? mark : Decoration.none,
      );
      view.dispatch({
        effects: error.reconfigure(whileUnchanged),
        selection: { anchor: from },
        scrollIntoView: true,
      });
      return `Line ${doc.lineAt(from).number}, column ${from - doc.lineAt(from).from + 1}`;
    },
  };
};
