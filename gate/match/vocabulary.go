package match

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// class is the part that a word can play. A word outside the vocabulary has none, and must always be matched.
type class uint16

const (
	article   class = 1 << iota // adds nothing to a name
	connector                   // joins the parts of an instruction
	particle                    // a connector that may also complete a verb: "sign in"
	command                     // opens an instruction
	typing                      // opens an instruction whose quoted text is to be typed
	place                       // says that the words describe a page
	widget                      // says that they describe some control
	pressable                   // this and the next two: roles that may stand for each other
	editable
	checkable
	negation
	deed // tells apart pages and controls that are about the same thing

	role = pressable | editable | checkable
)

var vocabulary, unspacedWords = index(map[class]string{
	article:   "the a an my your our der das le les el los las",
	connector: "to of for at into from with please labeled labelled named called titled 的 を の へ に",
	particle:  "in on",
	command: "click press tap open go navigate visit follow choose select pick check tick show view " +
		"点击 點擊 打开 打開 クリック 開く คลิก",
	typing:    "type enter",
	place:     "page screen section list form seite página pagina страница страницу 페이지 页面 頁面 ページ 画面 หน้า",
	widget:    "control element widget icon item filter dialog box 按钮 按鈕 链接 ボタン リンク ปุ่ม",
	pressable: "button link tab menuitem option",
	editable:  "textbox searchbox combobox field input",
	checkable: "checkbox radio switch",
	negation: "no not non never none cannot without except error failed forbidden denied unavailable unauthorized 403 404 " +
		"nicht kein keine ohne pas sans sin não sem niet geen nie не нет без değil لا ليس غير לא नहीं 안 없음 " +
		"不 未 没 沒 无 無 非 ない ません ไม่",
	deed: "delete remove add create new edit cancel close deactivate disable reset revoke archive " +
		"löschen supprimer eliminar удалить 삭제 删除 刪除 削除 ลบ",
})

func index(lists map[class]string) (classes map[string]class, unspaced []string) {
	classes = map[string]class{}
	for c, list := range lists {
		for word := range strings.FieldsSeq(list) {
			classes[word] = c
			if isUnspaced(firstRune(word)) && utf8.RuneCountInString(word) > 1 {
				unspaced = append(unspaced, word)
			}
		}
	}
	return classes, unspaced
}

func is(word string, classes class) bool {
	if strings.HasSuffix(word, "n't") {
		return classes&negation != 0
	}
	return vocabulary[word]&classes != 0
}

// isOrnament reports whether a name means the same without the word, as "🛒 Your cart" does.
func isOrnament(word string) bool {
	return is(word, article) || word == "page" || unicode.Is(unicode.So, firstRune(word)) || word == "+"
}
