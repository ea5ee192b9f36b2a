package app

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type cents int

func (c cents) String() string { return fmt.Sprintf("$%d.%02d", c/100, c%100) }

type product struct {
	Name  string
	Price cents
}

var products = []product{{"Blue mug", 1200}, {"Green teapot", 3000}, {"Steel kettle", 4500}, {"Oak tray", 1800}}

type line struct {
	product
	Quantity int
}

type cart struct {
	Lines  []line
	Coupon bool
}

func (c *cart) items() (n int) {
	for _, l := range c.Lines {
		n += l.Quantity
	}
	return n
}

func (c *cart) find(name string) int {
	return slices.IndexFunc(c.Lines, func(l line) bool { return l.Name == name })
}

// cartOf returns the visitor's cart, or an empty one that is not kept.
func (s *Shop) cartOf(r *http.Request) *cart {
	if c := s.carts[cookie(r, "cart")]; c != nil {
		return c
	}
	return &cart{}
}

func (s *Shop) total(c *cart) (sum cents) {
	for i, l := range c.Lines {
		if i > 0 || !s.has(WrongTotal) {
			sum += l.Price * cents(l.Quantity)
		}
	}
	if c.Coupon && !s.has(CouponIgnored) {
		sum -= sum / 10
	}
	return sum
}

func (s *Shop) showProducts(w http.ResponseWriter, r *http.Request) {
	query := r.FormValue("q")
	found := slices.DeleteFunc(slices.Clone(products), func(p product) bool {
		return !strings.Contains(strings.ToLower(p.Name), strings.ToLower(query)) && !s.has(SearchIgnored)
	})
	s.render(w, r, "products", "Products", map[string]any{"Query": query, "Products": inOrder(s, found)})
}

func (s *Shop) showCart(w http.ResponseWriter, r *http.Request) {
	c := s.cartOf(r)
	s.render(w, r, "cart", "Cart", map[string]any{"Lines": inOrder(s, c.Lines), "Total": s.total(c)})
}

func (s *Shop) addToCart(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(products, func(p product) bool { return p.Name == r.FormValue("product") })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	c := s.cartOf(r)
	if s.carts[cookie(r, "cart")] == nil {
		id := rand.Text()
		s.carts[id] = c
		setCookie(w, "cart", id)
	}
	if !s.has(AddIgnored) {
		if c.find(products[i].Name) < 0 {
			c.Lines = append(c.Lines, line{product: products[i]})
		}
		added := &c.Lines[c.find(products[i].Name)]
		if added.Quantity++; s.has(AddedTwice) {
			added.Quantity++
		}
	}
	redirect(w, r, "/", "%s was added to the cart.", products[i].Name)
}

func (s *Shop) removeFromCart(w http.ResponseWriter, r *http.Request) {
	c := s.cartOf(r)
	if i := c.find(r.FormValue("product")); i >= 0 {
		if s.has(WrongItemRemoved) {
			i = len(c.Lines) - 1
		}
		c.Lines = slices.Delete(c.Lines, i, i+1)
	}
	redirect(w, r, "/cart", "The item was removed.")
}

func (s *Shop) applyCoupon(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("code") != "SPRING" {
		redirect(w, r, "/cart", "That coupon is not valid.")
		return
	}
	s.cartOf(r).Coupon = true
	redirect(w, r, "/cart", "The coupon was applied.")
}

func (s *Shop) checkOut(w http.ResponseWriter, r *http.Request) {
	if s.has(ServerError) {
		http.Error(w, "Internal Server Error", http.StatusInternalServerError)
		return
	}
	s.orders = append(s.orders, s.total(s.cartOf(r)))
	delete(s.carts, cookie(r, "cart"))
	redirect(w, r, "/orders", "Thank you for your order.")
}

func (s *Shop) showOrders(w http.ResponseWriter, r *http.Request) {
	s.render(w, r, "orders", "Orders", s.orders)
}
